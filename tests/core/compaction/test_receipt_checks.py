"""Whether a summary counts as mentioning what was at stake."""

from dataclasses import replace

import pytest

from ctxdu.compaction.receipt import receipt_of
from ctxdu.compaction.restoration import after_compaction, restoration
from ctxdu.fit import fit
from ctxdu.model import Choices
from ctxdu.model.facts import Facts
from ctxdu.model.work import Compacted, Statement, Todo, Work
from ctxdu.outputs.receipt import headline, receipt_data, receipt_lines
from support.contexts import context, item


def receipt(summary, todos=(), edited=(), gone=()):
    steps = tuple(Todo(title, "open") for title in todos)
    compacted = Compacted(summary=summary, open_todos=steps, edited=edited, is_fresh=True)
    source = context(
        item("z", 5), facts=Facts(work=Work(compacted=compacted)), earlier=lambda: gone
    )
    pins = frozenset({"z", *(pin.id for pin in gone)})
    return receipt_of(fit(source, Choices(pins=pins)))


@pytest.mark.parametrize(
    ("summary", "mentioned"),
    [
        ("index.ts changed", True),
        ("see src/hooks/INDEX.ts.", True),
        ("see hooks\\index.ts", True),
        ("see ./index.ts", True),
        ("billing/index.ts, and then hooks/index.ts", True),
        ("see billing/index.ts", False),
        ("see reindex.ts", False),
        ("see index.tsx", False),
    ],
)
def test_a_file_is_named_bare_or_under_its_own_folder(summary, mentioned):
    assert receipt(summary, edited=("app/src/hooks/index.ts",)).checks[0].mentioned is mentioned


@pytest.mark.parametrize(
    ("summary", "mentioned"),
    [
        ("Fixing lexers, parsing commas", True),
        ("fix lexer\n\nparse", True),
        ("fix lexer", False),
        ("fix lexer\nsomething else\nparse commas", False),
    ],
)
def test_most_of_a_steps_words_must_stand_together(summary, mentioned):
    assert receipt(summary, ["Fix the lexer to parse commas"]).checks[0].mentioned is mentioned


def test_a_pin_needs_nearly_all_its_words():
    pin = replace(item("a", 5), text="fix lexer parse commas")
    assert receipt("fix lexer parse commas", gone=[pin]).missing == []
    assert [check.pin for check in receipt("fix lexer parse", gone=[pin]).missing] == [pin]


def test_the_headline_counts_mentions_and_claims_nothing_it_cannot_check():
    assert "mentions 2 of 3 " in headline(receipt("a.py b.py", edited=("a.py", "b.py", "c.py")))
    assert "was at stake" in headline(receipt("Summary"))
    assert "No compaction yet" in headline(receipt_of(fit(context())))
    unreadable = receipt("", edited=("a.py",))
    assert "cannot be checked" in headline(unreadable)
    assert receipt_data(unreadable) == {
        "checkable": False,
        "checks": [{"kind": "file", "name": "a.py", "mentioned": None}],
    }


def test_what_is_missing_can_be_pasted_back():
    missing = receipt("Nothing", ["Add tests"], ("a.py",), [item("p", 3)]).missing
    assert restoration(missing).endswith(
        "\n\nOpen steps:\n- Add tests\n\nFiles edited:\n- a.py\n\nPinned: p\n```\nppp\n```\n"
    )
    assert restoration([]) == ""


def test_pins_share_a_limited_length():
    missing = receipt("Nothing", gone=[item("p", 9000), item("q", 9000)]).missing
    text = restoration(missing, longest=2000)
    assert 1500 < len(text) <= 2000
    assert text.count("```") == 4
    assert abs(text.count("p") - text.count("q")) < 20


def test_what_is_pasted_back_is_masked_unless_the_user_says_not_to():
    key = "sk-" + "ant-api03-" + "Ab1" * 12
    missing = receipt("Nothing", [f"Rotate {key}"]).missing
    assert key not in restoration(missing)
    assert key in restoration(missing, redact=False)


def test_what_is_missing_is_listed_first():
    lines = receipt_lines(receipt("a.py", edited=("a.py", "b.py")))
    assert lines == [(False, "✗ missing    file  b.py"), (True, "✓ mentioned  file  a.py")]


def after(summary, is_fresh=True):
    said = {
        "decisions": (Statement("Which store should hold the cache? → SQLite"),),
        "constraints": (Statement("Do not push to main."),),
    }
    compacted = Compacted(summary=summary, open_todos=(), edited=(), is_fresh=is_fresh, **said)
    work = Work(goal=Statement("Speed up the importer", "gone"), compacted=compacted, **said)
    return fit(context(item("z", 5), facts=Facts(work=work)))


@pytest.mark.parametrize(
    ("summary", "lost"),
    [
        ("Speeding up the importer. Cache store: SQLite. Never push to main.", []),
        ("Speeding up the importer. Cache store: Redis. Never push to main.", ["decision"]),
        ("Speeding up the importer. Cache store: SQLite. Push to main.", ["constraint"]),
        ("Cache store: SQLite. Never push to main.", ["goal"]),
    ],
)
def test_the_goal_decisions_and_constraints_are_checked(summary, lost):
    assert [check.kind for check in receipt_of(after(summary)).missing] == lost


def test_the_hook_gives_back_only_what_was_lost_unless_the_summary_is_not_logged_yet():
    summary = "Speeding up the importer. Cache store: SQLite."
    text = after_compaction(after(summary), 9000)
    assert "Do not push to main." in text and "SQLite" not in text
    text = after_compaction(after(summary, is_fresh=False), 9000)
    assert all(words in text for words in ("Speed up", "Do not push", "SQLite"))
