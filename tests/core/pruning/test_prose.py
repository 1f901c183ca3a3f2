import pytest

from ctxdu.pruning.prose import shorten_middle, shorten_text
from support import items_of, prose, recount, write

DOCUMENT = """---
title: Notes
---
# Guide

The lead paragraph.

More explanation that nobody needs today. Callers must retry. It is so for old reasons.

- a list item

```sh
# not a heading
```

Underlined
----------
Last words."""


def test_text_is_split_by_its_sections_and_comes_out_unchanged_when_it_fits(ctxdu):
    path = write("notes.md", DOCUMENT)
    report = ctxdu("report", path, "--json").json
    assert [item["label"] for item in items_of(report)][1:] == ["Guide", "Underlined"]
    assert (report["kind"], report["budget"], report["used"]) == ("text", None, recount(DOCUMENT))
    assert ctxdu("bundle", path, "--budget", report["used"]).out == DOCUMENT


def test_verbosity_keeps_requirements_then_the_lead_and_lists(ctxdu):
    path = write("notes.md", DOCUMENT)
    minimal, standard = (
        ctxdu("bundle", path, "--verbosity", v).out for v in ("minimal", "standard")
    )
    assert "Callers must retry." in minimal
    assert "lead paragraph" not in minimal
    assert all(kept in standard for kept in ("lead paragraph", "a list item", "must retry"))
    assert "explanation" not in standard


@pytest.mark.parametrize(
    ("text", "room", "expected"),
    [
        ("One two three four five. Six seven eight nine.", 8, "One two three four five. …"),
        ("one two three four five six", 4, "one two three…"),
        ("```\na = 1\nb = 2\nc = 3\nd = 4\n```", 16, "```\na = 1\nb = 2\n```\n…"),
    ],
)
def test_cuts_fall_on_structure(text, room, expected):
    assert shorten_text(text, room, recount) == expected


def test_a_log_keeps_its_end():
    log = "\n".join(f"line {n} passed" for n in range(500)) + "\nFAILED at the end"
    short = shorten_middle(log, 60, recount)
    assert short.startswith("line 0 passed\n")
    assert short.endswith("FAILED at the end")


@pytest.mark.parametrize("start", ["Plan: go north", "Task: this\nInput: that", "[a link](x)"])
def test_prose_that_resembles_data_is_text(ctxdu, start):
    assert ctxdu("report", write("note", f"{start}\n\n{prose(3)}"), "--json").json["kind"] == "text"


def test_open_steps_outlast_done_ones_and_bare_headings(ctxdu):
    done = "".join(f"## Phase {n}\n\n- [x] Finished work {n}\n\n" for n in range(30))
    out = ctxdu(
        "bundle", write("t.md", done + "## End\n\n- [ ] Still to do\n"), "--budget", "40"
    ).out
    assert "- [ ] Still to do" in out
