import os
import re
import threading
import time
from pathlib import Path

import pytest

from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.demo_home import made_up_home
from ctxdu.inspection.places import has_nothing_to_show
from ctxdu.model.facts import Link
from ctxdu.sessions.rows import SessionRow, Sessions
from ctxdu_tui.cells import clipped_path
from ctxdu_tui.ui.screens.sessions.table import SessionTable
from support import DEMO, write
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened, sessions_opened


@pytest.fixture
def demo_home():
    with made_up_home(DEMO / "sessions.zip"):
        yield


def session(title, size=30_000, cwd="/srv/app", days_old=0):
    log = ClaudeLog(cwd=cwd)
    log.ask(title)
    log.size = size
    log.say("Done")
    for record in log.records:
        if "id" in record["message"]:
            record["message"]["id"] = title
    name = re.sub(r"\W", "-", title)
    path = log.save(Path.home() / ".claude/projects" / re.sub(r"\W|_", "-", cwd) / f"{name}.jsonl")
    then = time.time() - days_old * 86_400
    os.utime(path, (then, then))
    return path


def titles(user):
    return [branch.row.title for branch in user.app.screen.query_one(SessionTable).entries]


def selected(user):
    return user.app.screen.query_one(SessionTable).selected.row.title


def row_of(user, title):
    return next(line for line in user.screen().splitlines() if title in line)


@in_event_loop
async def test_a_row_says_where_its_session_stands(demo_home):
    async with sessions_opened((160, 40)) as user:
        assert selected(user) == "Move checkout to the new payments API"
        expected = r"shop .* claude-code .* \d\d% +trim now +● working +warm 59m +\$\d"
        assert re.search(expected, row_of(user, "Move checkout"))
        assert re.search(r"idle 3h +cold", row_of(user, "release notes"))
        assert row_of(user, "Tidy the import").rstrip().endswith("?")


@in_event_loop
async def test_subagents_unfold_under_their_parent_and_fold_from_inside(demo_home):
    async with sessions_opened() as user:
        assert "Find every caller" not in user.screen()
        await user.press("space", "j")
        assert selected(user) == "Find every caller of charge()"
        await user.press("h")
        assert selected(user).startswith("Move checkout")
        assert "Find every caller" not in user.screen()


@pytest.mark.parametrize("way_back", ["escape", "o"])
@in_event_loop
async def test_enter_inspects_and_one_key_returns(way_back):
    session("Full one", 120_000)
    session("Light one")
    async with sessions_opened() as user:
        await user.press("j", "enter")
        await user.sees("Component")
        assert "Full one" not in user.screen()
        assert "Light one" in user.screen().splitlines()[0]
        await user.press(way_back)
        await user.sees("Full one")
        assert (selected(user), len(user.app.screen_stack)) == ("Light one", 1)


@in_event_loop
async def test_c_opens_the_gate_of_the_selected_row():
    session("Full one", 120_000)
    session("Light one")
    async with sessions_opened() as user:
        await user.press("j", "c")
        await user.sees("Skip")
        await user.sees("'Light one'")


@in_event_loop
async def test_the_cursor_stays_on_its_row_as_rows_reorder():
    session("First", 90_000)
    session("Second")
    async with sessions_opened() as user:
        session("Second", 160_000)
        await user.sees("1 needs room")
        assert (titles(user), selected(user)) == (["Second", "First"], "First")


@in_event_loop
async def test_sort_filter_and_look_further_back():
    session("Zebra", 120_000, cwd="/srv/zoo")
    session("Apple", cwd=str(Path.cwd()))
    session("Ancient", days_old=20)
    async with sessions_opened() as user:
        assert titles(user) == ["Zebra", "Apple"]
        await user.press(*"ssss")
        assert titles(user) == ["Apple", "Zebra"]
        await user.press("slash", *"zoo", "enter")
        assert titles(user) == ["Zebra"]
        await user.press("escape", "full_stop")
        assert titles(user) == ["Apple"]
        await user.press("escape", "a")
        await user.sees("Ancient")
        assert "last 30d" in user.screen()


@in_event_loop
async def test_an_empty_week_gives_way_to_all_time_unless_it_was_asked_for():
    session("Ancient", days_old=20)
    async with sessions_opened() as user:
        assert titles(user) == ["Ancient"]
    async with sessions_opened(since="7d") as user:
        await user.sees("None in the last 7d")


@in_event_loop
async def test_a_damaged_transcript_is_one_marked_row():
    write(session("Sound").with_name("broken.jsonl"), b"\x00\xff not a log\n")
    async with sessions_opened() as user:
        assert user.screen().count("✗ damaged") == 1
        assert "carry on" in row_of(user, "Sound")
        await user.press("end", "enter", "escape")
        await user.sees("✗ damaged")


@in_event_loop
async def test_a_damaged_line_marks_its_row_but_leaves_the_verdict():
    path = session("Torn")
    first, rest = path.read_text().split("\n", 1)
    path.write_text(f'{first}\n{{"type": "assis\n{rest}')
    async with sessions_opened() as user:
        await user.sees("✗ Torn")
        assert "carry on" in row_of(user, "✗ Torn")
        await user.sees("1 damaged line")


@in_event_loop
async def test_a_title_cannot_act_on_the_terminal():
    session("[bold]Plain\x1b[2J")
    async with sessions_opened() as user:
        assert "[bold]Plain" in user.screen()
        assert "\x1b" not in user.screen()


@in_event_loop
async def test_the_bars_show_what_the_rows_are_sorted_by(demo_home):
    async with sessions_opened((120, 40)) as user:
        await user.press("s")
        assert "▆" not in row_of(user, "Move checkout")
        for figure in (r"\$", r"\d+k"):
            await user.press("s")
            rows = [row_of(user, title[:15]) for title in titles(user)]
            lengths = [row.count("▆") for row in rows]
            assert lengths == sorted(lengths, reverse=True)
            assert lengths[0] > lengths[-1]
            assert re.search(f"▆ +~?{figure}", rows[0])


@in_event_loop
async def test_of_thousands_of_rows_only_those_in_view_are_drawn(monkeypatch):
    rows = tuple(
        SessionRow(link=Link(f"{n}"), client="codex", last_active=-n, title=f"Row {n}")
        for n in range(5000)
    )
    drawn = set()
    draw = SessionTable.draw
    monkeypatch.setattr(
        SessionTable, "draw", lambda self, at, width: drawn.add(at) or draw(self, at, width)
    )
    async with sessions_opened(since="all") as user:
        user.app.screen.feed.sessions = Sessions(rows=rows)
        await user.press("s", "end")
        await user.sees("Row 4998")
        assert row_of(user, "Row 4999").startswith("▌")
        assert len(drawn) < 100


@in_event_loop
async def test_o_leads_from_a_file_to_the_sessions_and_on_to_the_review():
    session("Another request")
    write("CLAUDE.md", "Be brief.")
    async with opened(write("notes.md", "Hello")) as user:
        await user.press("o")
        await user.sees("Another request")
        await user.press("o")
        await user.sees("What loads here")
        await user.press("enter")
        await user.sees("CLAUDE.md")
        await user.press("o")
        await user.sees("Another request")
        await user.press("escape")
        await user.sees("No budget")


def test_the_users_own_instructions_are_not_something_of_the_folder(home):
    def is_bare(folder):
        return has_nothing_to_show(Inspection(Source(str(folder))).preload()[1])

    write(home / ".claude/CLAUDE.md", "Be brief.")
    assert is_bare(".")
    assert is_bare(home)
    write("CLAUDE.md", "Run the tests.")
    assert not is_bare(".")


def test_the_demo_shows_none_of_the_users_sessions(ctxdu, home, monkeypatch):
    session("Private")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    before = sorted(home.rglob("*"))
    shown = ctxdu("demo", "sessions").out
    assert "shop" in shown
    assert "Private" not in shown
    assert (Path.home(), sorted(home.rglob("*"))) == (home, before)


def test_a_reader_that_outlasts_the_demo_never_sees_the_real_home(home):
    seen = []
    reader = threading.Timer(0.1, lambda: seen.append(Path.home()))
    reader.name = "ctxdu-sessions"
    with made_up_home(DEMO / "sessions.zip"):
        made_up = Path.home()
        reader.start()
    reader.join()
    assert seen == [made_up] != [home]


@in_event_loop
async def test_flags_set_where_the_screen_starts(demo_home):
    async with sessions_opened(filter="codex", order="project") as user:
        assert titles(user) == ["Upgrade the TLS library", "Split the network module by region"]


@in_event_loop
async def test_keys_typed_while_a_session_opens_reach_it_in_order(monkeypatch):
    session("Slow one")
    may_open = threading.Event()
    preload = Inspection.preload
    monkeypatch.setattr(Inspection, "preload", lambda self: may_open.wait(10) and preload(self))
    # The order must not depend on how quickly this machine opens a dialog.
    monkeypatch.setattr("ctxdu_tui.ui.keyboard._LONGEST_WAIT_SECONDS", 10)
    async with sessions_opened() as user:
        await user.pilot.press("enter", "space", "c", "a")
        may_open.set()
        await user.sees("name a thing")
        assert user.app.screen_stack[1].live.inspection.choices.pins


@in_event_loop
async def test_the_inspector_says_how_to_return():
    session("Only one")
    async with sessions_opened((80, 24)) as user:
        await user.press("enter")
        await user.sees("esc back")


@in_event_loop
async def test_a_row_that_should_be_handed_off_offers_its_handoff():
    log = ClaudeLog()
    log.ask("Worn out")
    for _ in range(2):
        log.say("More")
        log.compact("Summary")
    log.ask("Go on")
    log.size = 160_000
    log.say("Done")
    log.save(Path.home() / ".claude/projects/-app/worn.jsonl")
    async with sessions_opened() as user:
        await user.sees("b copies this one's handoff")
        await user.sees("b handoff")
        await user.press("b")
        await user.sees("# Handoff")


@in_event_loop
async def test_a_finished_subagent_is_not_told_to_compact(demo_home):
    async with sessions_opened() as user:
        await user.press("space", "j")
        while user.app.screen.query_one(SessionTable).selected.row.is_working:
            await user.press("j")
        await user.sees("nothing to compact")
        assert "finished" in row_of(user, selected(user)[:15])
        assert "c compact " not in user.screen()
        await user.press("enter")
        await user.sees("Only its report reaches the parent")


@in_event_loop
async def test_the_pipe_and_the_screen_give_the_same_figures_and_words(demo_home, ctxdu):
    piped = ctxdu("sessions").out.splitlines()
    figures = re.compile(r"\d+%|\$[\d.]+|carry on|trim now|compact now|hand off")
    async with sessions_opened((200, 40)) as user:
        for title in titles(user):
            in_pipe = next(line for line in piped if title in line)
            assert figures.findall(in_pipe) == figures.findall(row_of(user, title)) != []


@pytest.mark.parametrize(
    ("width", "shown"),
    [
        (24, "shop/a/bb/ccc/payment.py"),
        (21, "shop/…/ccc/payment.py"),
        (12, "…/payment.py"),
        (10, "payment.py"),
    ],
)
def test_a_long_path_keeps_its_file_name(width, shown):
    assert clipped_path("shop/a/bb/ccc/payment.py", width) == shown
