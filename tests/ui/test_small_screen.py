"""At 80 by 24, what matters is in view, and what stands side by side agrees."""

import re

import pytest
from textual.events import MouseScrollDown

from ctxdu.outputs.recall import clock
from ctxdu_tui.cells import clipped_label
from support import DEMO, prose
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened

SESSION = DEMO / "claude-code" / "session.jsonl"
SMALL = (80, 24)


def cursor_line(user):
    return next((line for line in user.screen().split("\n") if line.startswith("▌")), "")


def long_session(reads=30):
    log = ClaudeLog()
    log.ask("Mend the parser")
    for number in range(reads):
        log.read(f"src/packages/compiler/frontend/syntax/part_{number}.py", prose(20), thinking=900)
    log.say("Done")
    return log


@pytest.mark.parametrize("keys", [[], ["i"], ["p"]])
@in_event_loop
async def test_the_cursor_stays_in_view_and_paths_keep_their_file_names(keys):
    async with opened(long_session().save(), SMALL) as user:
        await user.press(*keys, "slash", *"part_", "enter", "pagedown", "pagedown")
        for key in ("j", "j", "end", "k", "k"):
            await user.press(key)
            assert user.selected.rpartition("/")[2] in cursor_line(user)


@in_event_loop
async def test_the_table_has_most_of_the_screen_and_the_wheel_takes_the_cursor_along():
    async with opened(long_session().save(), SMALL) as user:
        await user.press("enter")
        table = user.app.inspector.browser.table
        assert table.parent.size.height > SMALL[1] / 2
        for _ in range(20):
            table.post_message(MouseScrollDown(table, 0, 0, 0, 0, 0, False, False, False))
        await user.waits()
        assert table.cursor == 21
        assert cursor_line(user)


@in_event_loop
async def test_an_untitled_session_is_named_by_its_request_and_small_items_add_up_to_a_cause():
    async with opened(long_session().save(), SMALL) as user:
        await user.sees("ctxdu Mend the parser")
        assert re.search(r"2\dk is thinking, and ~?\d+k the client's own prompt", user.screen())


@in_event_loop
async def test_bars_show_what_the_rows_are_sorted_by():
    async with opened(SESSION, SMALL) as user:
        for sort in ("size", "carried"):
            await user.sees(f"by {sort}")
            rows = [line for line in user.screen().split("\n") if "▸" in line]
            lengths = [len(re.search("[▆█]+", row)[0]) for row in rows]
            assert lengths == sorted(lengths, reverse=True)
            await user.press("s")


@in_event_loop
async def test_the_timeline_is_a_key_away_with_times_compactions_and_breaks():
    async with opened(SESSION, SMALL) as user:
        assert "compacted" not in user.screen()
        await user.press("i")
        start = clock(user.fit.context.facts.timeline.moments[0].time, with_date=False)
        for words in ("109k ┤", start, "↓ compacted", "$0.43 cache break", "at list price"):
            await user.sees(words)
        await user.press("[", "i")
        await user.sees("↓ compacted", present=False)
        await user.sees("Trim now")


@in_event_loop
async def test_the_excess_is_the_size_less_the_budget():
    async with opened(DEMO / "release-planner", SMALL) as user:
        await user.sees("Over budget by 440")
        await user.sees("2,440 tokens at standard verbosity · 122% of 2,000")


@in_event_loop
async def test_the_dialog_says_why_compaction_is_due_while_room_remains():
    log = ClaudeLog()
    log.size = 167_300
    log.ask("Start")
    log.say("Started")
    async with opened(log.save(), SMALL) as user:
        await user.press("c")
        await user.sees("-- 32k remaining]")
        await user.sees("Auto-compaction starts at 33k remaining, so it is due.")


@in_event_loop
async def test_a_file_that_a_trim_kept_without_its_line_numbers_is_in_context(ctxdu):
    ctxdu("trim", SESSION, "-o", "copy.jsonl")
    async with opened("copy.jsonl", SMALL) as user:
        await user.press("ctrl+r", *"INV-41007")
        await user.sees("/INV-41007")
        await user.sees("the best first")
        assert re.search(r"downgrades.csv +in context", user.screen())


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("Read src/a/b/parser.py", "Read src/a/b/parser.py"),
        ("Read source/syntax/b/parser.py", "Read …/b/parser.py"),
        ("Read C:\\source\\syntax\\parser.py", "Read …/parser.py"),
        ("Edit /srv/app/x/a.py (result)", "Edit …/x/a.py (result)"),
        ("Thinking before Read a/b.py", "Thinking before …/b.py"),
        ("You: this and/or that, and more", "You: this and/or that…"),
    ],
)
def test_a_label_loses_folders_before_its_end(label, shown):
    assert clipped_label(label, 22).rstrip() == shown
