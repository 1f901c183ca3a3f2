"""What the gate offers to preserve and to discard."""

from ctxdu.compaction.command import Command
from ctxdu.compaction.gate import Wishes, gate_for, usage_line
from ctxdu.compaction.phrase import Phrase
from ctxdu.compaction.presets import BUILT_IN, filled, preset_named, resolved
from ctxdu.fit import fit
from ctxdu.model import Choices, Waste
from ctxdu.model.facts import Facts, Usage
from ctxdu.model.work import Outcome, Statement, Todo, Work
from ctxdu.outputs.command import remarks
from support.contexts import context, drop, item, shorten

KEY = "sk-" + "ant-api03-" + "Ab1" * 12


def gate(source, wishes=None, **choices):
    return gate_for(fit(source, Choices(**choices)), wishes or Wishes())


def said(phrases):
    return [str(phrase) for phrase in phrases]


def test_the_work_is_preserved_in_order_of_importance():
    work = Work(
        goal=Statement("Ship"),
        todos=(
            Todo("Later", "open"),
            Todo("Now", "active"),
            Todo("Also", "active"),
            Todo("Past", "done"),
            Todo("Dropped", "open", "b"),
        ),
        plan="# The plan\nDetails",
        constraints=(Statement("Never push"),),
        decisions=(Statement("Which store? → SQLite"),),
        edited=("new.py", "old.py"),
        errors=(Outcome(id="e", command="make", failed=True, line=""),),
    )
    source = context(item("a", 5), item("b", 5), facts=Facts(work=work, branch="fix"))
    found = gate(source, Wishes(preserve=["asked"]), pins=frozenset("a"), drops=frozenset("b"))
    assert said(found.preserve) == [
        "goal 'Ship'",
        "step in progress 'Now'",
        "step in progress 'Also'",
        "asked",
        "user's constraint 'Never push'",
        "decision 'Which store? → SQLite'",
        "pinned 'a'",
        "open steps 'Later'",
        "approved plan 'The plan'",
        "the plan's steps, and which of them are done",
        "unresolved failure of 'make'",
        "branch 'fix'",
        "edited files 'new.py'",
        "edited files 'old.py'",
        "latest steps done 'Past'",
    ]


def test_discard_names_the_users_drops_and_then_the_largest_cuts():
    source = context(
        item("a", 5),
        item("b", 300, waste=Waste.READ_AGAIN),
        item("c", 400, waste=Waste.LARGE_AND_OLD),
        item("d", 20, drop(1)),
        item("e", 20, shorten(2, "e" * 20, 1)),
        item("f", 50, drop(0)),
        facts=Facts(work=Work(todos=(Todo("Open", "open", "f"),))),
    )
    assert said(gate(source, budget=10, drops=frozenset("a")).discard) == [
        "main 'a'",
        "all but the latest output of 'b'",
        "main 'd'",
        "detail of main 'e'",
    ]


def test_a_name_still_in_use_is_discarded_only_for_a_large_saving():
    def discards(size):
        old = item("a", size, label="Read x", waste=Waste.READ_AGAIN)
        return said(gate(context(old, item("b", 5, label="Read x"))).discard)

    assert discards(199) == []
    assert discards(200) == ["all but the latest output of 'Read x'"]


def test_secrets_are_masked_unless_the_user_says_not_to():
    source = context(facts=Facts(work=Work(goal=Statement(f"Use {KEY}"))))
    assert KEY not in str(gate(source, Wishes(discard=[KEY])))
    assert KEY in str(gate(source, Wishes(redact=False)))


def test_the_usage_line_rounds_down_and_needs_a_total():
    usage = Usage(used=144_900, total=200_000, remaining=55_100)
    assert (
        usage_line(fit(context(facts=Facts(usage=usage)))) == "[Context: 72% used -- 55k remaining]"
    )
    file = context(item("a", 1000), budget_is_window=True, budget=4000)
    assert usage_line(fit(file)) == "[Context: 25% used -- 3k remaining]"
    assert usage_line(fit(context(item("a", 10), budget=40))) == ""


def test_a_preset_asks_its_own_question_and_names_the_branch_once():
    source = context(facts=Facts(branch="fix", title="A  run"))
    found = gate(source, Wishes(preset=preset_named("Review", BUILT_IN)))
    assert found.opening[0].startswith("Review is complete, and its detail can go: the verdicts")
    assert found.opening[1] == "Run: A run"
    assert [text for text in said(found.preserve) if "fix" in text] == ["branch name fix"]
    assert "`continue`" in found.reminder
    assert gate(source).reminder == ""


def test_only_wordings_whose_values_are_known_are_used():
    values = resolved({"team": "red", "phase": "{phase}", "branch": " "})
    assert values == {"team": "red"}
    assert filled("{team} in {phase}|$team alone||plain", values) == ["red alone", "plain"]


def test_what_was_left_out_is_counted_and_the_first_three_are_named():
    def left_out(texts):
        return remarks(Command(line="", left_out=tuple(map(Phrase, texts))))

    assert left_out("") == []
    assert left_out("abc") == ["Left out to fit 800 characters, 3 entries: a; b; c"]
    assert left_out("abcde")[0].endswith("5 entries: a; b; c; and 2 more")


def test_a_long_name_that_was_left_out_is_shown_by_its_ends():
    command = Command(line="", left_out=(Phrase("a" * 44), Phrase("b" * 22 + "c" * 23)))
    assert remarks(command)[0].endswith(f": {'a' * 44}; {'b' * 20}…{'c' * 23}")


def test_a_very_long_path_keeps_its_end():
    source = context(facts=Facts(work=Work(edited=("deep/" * 100 + "last.py",))))
    assert gate(source).preserve[0].text == "…/deep/last.py"


def test_a_presets_second_wording_is_only_the_fallback():
    preset = BUILT_IN["review"]
    found = gate(context(), Wishes(preset=preset, values={"team": "red"}))
    about_the_team = [phrase for phrase in found.preserve if "team" in phrase.text]
    assert about_the_team == [Phrase("team name red", shorter=("the team name",))]


def test_a_window_discards_nothing_merely_for_being_over_its_budget():
    window = context(item("a", 20, drop(1)), item("b", 20, shorten(2, "b" * 20, 1)), is_window=True)
    assert said(gate(window, budget=10).discard) == []


def test_a_file_that_is_being_edited_is_never_discarded():
    old = item("a", 900, waste=Waste.READ_AGAIN, facets={"file": "x.py"})
    assert gate(context(old, facts=Facts(work=Work(edited=("x.py",))))).discard == ()


def test_the_latest_request_says_whether_it_is_done_and_where_it_came_from():
    work = Work(
        goal=Statement("Ship"),
        latest_request=Statement("Tag it", "conversation/9", 4),
        phase="working",
    )
    latest = gate(context(facts=Facts(work=work))).preserve[1]
    assert str(latest) == "latest request (in progress) 'Tag it'"
    assert (latest.item, latest.call) == ("conversation/9", 4)
    answered = gate(context(facts=Facts(work=work._replace(latest_is_answered=True))))
    assert str(answered.preserve[1]) == "latest request (already answered) 'Tag it'"
