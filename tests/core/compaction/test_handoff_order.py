"""What a handoff holds, and what it gives up first."""

from ctxdu.compaction.handoff import handoff
from ctxdu.fit import fit
from ctxdu.model import Choices
from ctxdu.model.facts import Facts
from ctxdu.model.options import Options
from ctxdu.model.work import Outcome, Request, Statement, Todo, Work
from ctxdu.tokens import tokenizer_named
from support.contexts import context, item

GOAL = "Make the parser accept trailing commas"
WORK = Work(
    goal=Statement(GOAL),
    requests=(
        Request("conversation/1", GOAL),
        Request("conversation/2", "Mind the speed of the lexer as well"),
        Request("conversation/3", "Now document it"),
    ),
    todos=(Todo("Done step", "done"), Todo("Active step", "active"), Todo("Open step", "open")),
    ever_edited=("newest.py", "older.py"),
    read=("only_read.py", "older.py"),
    commands=(
        Outcome(id="c1", command="first command", failed=False, line=""),
        Outcome(id="c2", command="second command", failed=False, line="fine"),
    ),
    errors=(Outcome(id="e", command="make test", failed=True, line="boom"),),
    summary="Earlier summary",
    last_reply="Latest reply",
)


def text_of(work=WORK, **choices):
    window = context(facts=Facts(work=work, branch="fix"))
    options = Options(tokenizer=tokenizer_named("chars"))
    return fit(handoff(window, [item("p", 12)], Choices(**choices), options)).text


def test_a_handoff_with_room_holds_all_of_the_work():
    text = text_of()
    for expected in (
        "- Branch: fix\n",
        f"### Request 1\n{GOAL}\n\n### Request 2\nMind",
        "### Last request\nNow document it\n",
        "- [x] Done step\n- [ ] (in progress) Active step\n- [ ] Open step\n",
        "### p\n```\npppppppppppp\n```\n",
        "- make test → failed: boom\n",
        "- newest.py\n- older.py\n",
        "## Files read\n- only_read.py\n\n",
        "- second command → ok: fine\n- first command → ok\n",
        "```\nEarlier summary\n```",
        "```\nLatest reply\n```",
    ):
        assert expected in text
    assert "Folder" not in text


def test_what_is_cheapest_to_find_again_goes_first():
    order = [
        "only_read.py",
        "first command",
        "second command",
        "Done step",
        "Latest reply",
        "older.py",
        "Earlier summary",
        "Mind the speed",
        "make test",
        "Open step",
        GOAL,
        "pppp",
        "Active step",
        "Now document it",
    ]
    for budget in range(16, 240, 4):
        text = text_of(budget=budget)
        kept = [words in text for words in order]
        assert kept == sorted(kept), text
        assert kept[-1]


def test_dropped_requests_and_commands_stay_out_but_the_last_request_cannot():
    text = text_of(drops=frozenset({"conversation/2", "conversation/3", "c1"}))
    assert "Mind the speed" not in text
    assert "first command" not in text
    assert "Now document it" in text


def test_one_request_takes_at_most_half_the_budget():
    text = text_of(Work(requests=(Request("conversation/1", "word " * 9000),)), budget=1000)
    assert 380 < text.count("word") <= 400


def test_a_written_plan_is_included_only_if_there_is_one():
    assert "```\nThe written plan\n```" in text_of(WORK._replace(plan="The written plan"))
    assert "- [ ] Open step\n\n## Pinned" in text_of()


def test_lists_lose_their_end_and_the_first_request_outlasts_those_between():
    files = tuple(f"folder/file_number_{number}.py" for number in range(5))
    texts = [f"Please do thing number {number} with great care" for number in range(4)]
    requests = tuple(Request(f"conversation/{n}", text) for n, text in enumerate(texts))
    work = Work(goal=Statement("Another goal"), read=files, requests=requests)
    order = [*reversed(files), texts[1], texts[2], texts[0], texts[3]]
    for budget in range(40, 200, 4):
        text = text_of(work, budget=budget)
        kept = [words in text for words in order]
        assert kept == sorted(kept), text
