import shlex
import shutil
from pathlib import Path

import pytest

from ctxdu_tui.ui.diff import diff_lines
from support import DEMO, write
from support.pilot import in_event_loop, opened

INTO_MEMORY = ("enter",)  # The screen opens on it, since it is furthest over its share.


@pytest.fixture
def planner():
    return Path(shutil.copytree(DEMO / "release-planner", "planner"))


@in_event_loop
async def test_descend_to_the_largest_item_and_back(planner):
    async with opened(planner) as user:
        await user.press(*INTO_MEMORY)
        assert user.selected == "pdf-parser"
        await user.sees("Place of supply")
        await user.press("enter", "j", "escape")
        assert user.selected == "pdf-parser"
        await user.press("h")
        assert user.selected == "working memory"


@in_event_loop
async def test_cycle_verbosity(planner):
    async with opened(planner) as user:
        for level in ("detailed", "minimal", "standard"):
            await user.press("v")
            await user.sees(f"verbosity: {level}")


@in_event_loop
async def test_preview_lists_cuts_and_shows_a_diff(planner):
    async with opened(planner) as user:
        await user.press("p")
        await user.sees("newer results need the room")
        await user.press("enter")
        await user.sees("Preview: pdf-parser · saves")


@in_event_loop
async def test_pin_drop_and_undo_refit_at_once(planner):
    async with opened(planner) as user:
        before = user.fit.text
        await user.press(*INTO_MEMORY, "space")
        assert "Section 9. Transition" in user.fit.text
        await user.sees("● pdf-parser")
        await user.press("d")
        assert "pdf-parser: success" not in user.fit.text
        await user.press("z", "z")
        assert user.fit.text == before


@in_event_loop
async def test_edit_a_budget_and_get_the_same_from_the_command_line(planner, ctxdu):
    async with opened(planner) as user:
        await user.press("home", "e", *"oops", "enter")
        await user.sees("expected a number")
        await user.press("ctrl+u", *"90", "tab", *"1k", "enter", "v", "j", "j", "enter", "d")
        assert (user.fit.budget, user.fit.choices.shares) == (1000, {"skill_index": 90})
        live = user.app.inspector.live
        words = shlex.split(live.inspection.command_line(live.context))
        text = user.fit.text
    assert ctxdu(*words[1:]).out == text


@in_event_loop
async def test_filter_sort_help_and_palette(planner):
    async with opened(planner) as user:
        await user.press("slash", *"canary", "enter")
        assert user.selected == "canary-rollout"
        await user.sees("working memory", present=False)
        await user.press("escape", "s", "s", "s", "home", "enter")
        assert user.selected == "api-diff"
        await user.press("question_mark")
        await user.sees("Toggle the pruning preview")
        await user.press("escape", "ctrl+p", *"verbos")
        await user.sees("Key: v")
        await user.press("enter")
        await user.sees("verbosity: detailed")


@in_event_loop
async def test_saving_a_file_updates_in_place_and_a_bad_save_keeps_the_view(planner):
    results = planner / "results.jsonl"
    good = results.read_text()
    async with opened(planner) as user:
        await user.press(*INTO_MEMORY, "space", "v")
        results.write_text(good + '{"skill_id": "half')
        await user.sees("results.jsonl:7: invalid JSON")
        assert user.selected == "pdf-parser"
        write("new", good + '{"skill_id": "whole", "result": "%s"}' % ("word " * 900)).replace(
            results
        )
        await user.sees("whole")
        await user.sees("invalid JSON", present=False)
        assert (user.selected, user.fit.verbosity.value) == ("pdf-parser", "detailed")
        await user.sees("● pdf-parser")
        write(planner / "skills/a/new/SKILL.md", "---\nname: brand-new\n---\n")
        await user.press("slash", *"brand", "enter")
        await user.sees("brand-new")


@in_event_loop
async def test_an_unconfirmed_copy_shows_the_text_and_offers_to_save_it(planner):
    async with opened(planner) as user:
        await user.press("b")
        await user.sees("cannot confirm")
        assert "Copied" not in user.screen()
        await user.press("s", "enter")
        assert Path("ctxdu-copy.txt").read_text() == user.fit.text


@pytest.mark.parametrize("size", [(40, 10), (80, 24), (160, 50)])
@in_event_loop
async def test_hostile_text_is_shown_as_text_at_any_size(size):
    label = "[/bold] list[int] \x1b]0;x\x07 \ud800"
    write("[b]c.json", {"working_memory": {label: label + "語" * 300}, "plan": [label]})
    async with opened("[b]c.json", size) as user:
        for key in (
            "home",
            "j",
            "enter",
            "space",
            "p",
            "e",
            "escape",
            "c",
            "escape",
            "y",
            "escape",
        ):
            await user.press(key)
            assert "\x1b" not in user.screen()
        await user.sees("[/bold]")


def test_the_diff_shows_where_a_line_was_cut():
    assert list(diff_lines("a\nb\nlong line here\nz", "a\nlong line…")) == [
        (" ", "a"), ("-", "b"), (" ", "long line…"), ("-", "here"), ("-", "z"),
    ]  # fmt: skip
