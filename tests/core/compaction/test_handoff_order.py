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
    latest_request=Statement("Now document it"),
    decisions=(Statement("Which store? → SQLite"),),
    constraints=(Statement("Never push"),),
    phase="working",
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
        f"## Goal\n> {GOAL}\n",
        "as background only\n- Mind the speed of the lexer as well\n\n",
        "latest request:\n> Now document it\n",
        "- [x] Done step\n- [ ] (in progress) Active step\n- [ ] Open step\n",
        "### p\n```\npppppppppppp\n```\n",
        "- make test → failed: boom\n",
        "- newest.py\n- older.py\n",
        "## Files read\n- only_read.py\n\n",
        "- second command → ran: fine\n- first command → ran\n",
        "```\nEarlier summary\n```",
        "> Latest reply",
    ):
        assert expected in text
    assert "Folder" not in text


def test_what_is_cheapest_to_find_again_goes_first():
    order = [
        "only_read.py",
        "first command",
        "second command",
        "Mind the speed",
        "Done step",
        "older.py",
        "Earlier summary",
        "make test",
        "Open step",
        "Latest reply",
        "SQLite",
        "pppp",
        "Never push",
        GOAL,
        "Now document it",
    ]
    for budget in range(16, 400, 8):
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
    text = text_of(Work(latest_request=Statement("word " * 9000)), budget=1000)
    assert 380 < text.count("word") <= 400


def test_a_written_plan_is_included_only_if_there_is_one():
    assert "```\nThe written plan\n```" in text_of(WORK._replace(plan="The written plan"))
    assert "- [ ] Open step\n\n## Pinned" in text_of()


def test_the_handoff_opens_with_what_matters_and_has_no_empty_section():
    headings = [line[3:] for line in text_of().split("\n") if line.startswith("## ")]
    assert [heading.split()[0] for heading in headings[:5]] == [
        "Goal",
        "State",
        "Next",
        "Decisions",
        "Constraints",
    ]
    assert "## Decisions" not in text_of(WORK._replace(decisions=()))


def test_the_next_step_is_to_wait_if_the_agent_had_stopped():
    assert "Carry on" in text_of()
    answered = text_of(WORK._replace(latest_is_answered=True))
    assert "Wait for the user's next message" in answered and "Carry on" not in answered
    assert "Do not resume" in text_of(WORK._replace(phase="idle"))
    asking = text_of(WORK._replace(latest_is_answered=True, awaiting=Statement("Shall I push?")))
    assert "Do not go ahead without that.\n> Shall I push?" in asking


def test_a_stale_summary_is_marked():
    assert "no longer hold" not in text_of()
    assert "no longer hold" in text_of(WORK._replace(summary_is_stale=True))


def test_bare_replies_and_interface_commands_stay_out():
    noise = tuple(Request(f"conversation/{text}", text) for text in ("a", "1", "/theme"))
    assert text_of(WORK._replace(requests=noise + WORK.requests)) == text_of()


def test_requests_that_refine_the_goal_are_not_called_background():
    text = text_of(WORK._replace(goal=Statement(GOAL, "conversation/1")))
    assert "since the goal, oldest first\n- Mind the speed" in text
    assert "background" not in text


def test_a_request_comes_with_the_findings_that_it_refers_to():
    def text(**changes):
        work = Work(latest_request=Statement("Fix them all", "r"), phase="working", **changes)
        said = [item("f", 9, role="reply"), item("r", 5, role="request")]
        window = context(*said, facts=Facts(work=work))
        return fit(handoff(window, [], Choices(), Options())).text

    assert "as things stood then:\n> fffffffff\n" in text()
    assert "fffffffff" not in text(latest_is_answered=True)


def test_lists_lose_their_end():
    files = tuple(f"folder/file_number_{number}.py" for number in range(5))
    for budget in range(40, 120, 4):
        text = text_of(Work(read=files), budget=budget)
        kept = [path in text for path in reversed(files)]
        assert kept == sorted(kept), text
