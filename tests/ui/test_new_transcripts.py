import contextlib
import hashlib
import json
import os
import sqlite3
from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.claude_code.settings import project_name
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.places import near_names
from ctxdu.inspection.snapshots import preload_or_wait
from ctxdu.inspection.watch import Neighbours
from ctxdu.model.context import Choices
from ctxdu.model.options import Options
from ctxdu_tui.ui.app import CtxduApp
from support import prose, write
from support.logs import ClaudeLog, CodexLog, gemini_records
from support.pilot import User, in_event_loop, opened

OFFER = "A new transcript has appeared. Press N"


@pytest.fixture(autouse=True)
def _look_often(monkeypatch):
    monkeypatch.setattr("ctxdu_tui.ui.screens.inspector.screen._SECONDS_BETWEEN_LOOKS", 0.05)


def start_claude(name="new"):
    log = ClaudeLog(cwd=str(Path.cwd()))
    log.ask("Start")
    log.read(f"{name}.py", prose(50))
    log.say("Started")
    folder = Path.home() / ".claude/projects" / project_name(str(Path.cwd()))
    return log, log.save(folder / f"{name}.jsonl")


def start_codex(cwd=None):
    log = CodexLog(cwd=cwd or str(Path.cwd()))
    log.ask("Start")
    log.use("shell", {"command": ["ls"]}, "a.py")
    return log, log.save(Path.home() / ".codex/sessions/2026/01/02/rollout-1.jsonl")


def start_gemini():
    project = hashlib.sha256(bytes(Path.cwd())).hexdigest()
    lines = "".join(json.dumps(record) + "\n" for record in gemini_records())
    return None, write(Path.home() / ".gemini/tmp" / project / "chats/session-1.jsonl", lines)


def start_opencode():
    path = Path.home() / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.executescript(
            "CREATE TABLE session(id, parent_id, directory, revert, title, time_updated);"
            "CREATE TABLE message(id, session_id, time_created, data);"
            "CREATE TABLE part(id, message_id, session_id, data);"
        )
        store.execute(
            "INSERT INTO session VALUES ('s', NULL, ?, NULL, 'Tidy', 5)", [str(Path.cwd())]
        )
    return None, path


def neighbours_here():
    return Neighbours(*Inspection(Source(".")).preload(), was_named=False)


async def first_look(user):
    while not user.app.inspector.traveller.has_looked:
        await user.pilot.pause(0.02)


@contextlib.asynccontextmanager
async def running(app):
    async with app.run_test(size=(100, 30)) as pilot:
        user = User(pilot)
        await user.waits()
        await first_look(user)
        yield user


def unnamed():
    inspection = Inspection.of_folder(Path(), Options(), Choices())
    return running(CtxduApp(*inspection.preload(), was_named=False))


@pytest.mark.parametrize("start", [start_claude, start_codex, start_gemini, start_opencode])
def test_any_clients_first_transcript_is_noticed(start):
    neighbours = neighbours_here()
    assert neighbours.newcomer() is None
    _, path = start()
    assert neighbours.newcomer().link.path == str(path)


def test_one_that_begins_between_opening_the_folder_and_the_first_look_is_noticed():
    opened_folder = Inspection(Source(".")).preload()
    _, path = start_claude()
    assert Neighbours(*opened_folder, was_named=False).newcomer().link.path == str(path)


def test_another_clients_old_one_is_no_news_to_a_review_for_one_client():
    start_claude()
    opened_folder = Inspection(Source("."), Options(client="codex")).preload()
    assert Neighbours(*opened_folder, was_named=False).newcomer() is None


def test_one_that_leaves_its_folders_stamp_unchanged_is_noticed(monkeypatch):
    _, old = start_claude("old")
    before = old.parent.stat()
    monkeypatch.setattr("time.time_ns", lambda: before.st_mtime_ns)
    neighbours = Neighbours(*Inspection(Source(str(old))).preload(), was_named=True)
    _, path = start_claude()
    os.utime(old.parent, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert neighbours.newcomer().link.path == str(path)


def test_another_folders_transcript_is_not_noticed():
    neighbours = neighbours_here()
    start_codex(cwd="/elsewhere")
    assert neighbours.newcomer() is None


def test_a_growing_log_does_not_cause_a_new_search(monkeypatch):
    log, path = start_codex()
    for place in (Path.home(), *Path.home().rglob("*")):
        os.utime(place, (1, 1))
    neighbours = Neighbours(*Inspection(Source(".")).preload(), was_named=True)
    monkeypatch.setattr(client_named("codex"), "transcripts", lambda _: pytest.fail("searched"))
    log.ask("More")
    with path.open("a") as stream:
        stream.write(json.dumps(log.records[-1]) + "\n")
    assert neighbours.newcomer() is None


@pytest.mark.parametrize("has_an_old_one", [False, True])
@in_event_loop
async def test_started_before_the_agent_it_opens_the_transcript_by_itself(has_an_old_one):
    if has_an_old_one:
        start_claude("old")
    async with unnamed() as user:
        start_claude()
        await user.sees("Read new.py")


@in_event_loop
async def test_it_only_offers_once_the_user_has_changed_something():
    write("CLAUDE.md", "Be brief.")
    async with unnamed() as user:
        await user.press("v")
        start_claude()
        await user.sees(OFFER)
        assert user.fit.context.kind == "project"


@in_event_loop
async def test_a_bare_folder_shows_the_sessions_and_keeps_them_once_they_are_used():
    start_codex(cwd="/elsewhere")
    async with unnamed() as user:
        await user.sees("elsewhere")
        await user.press("s")
        start_claude()
        await user.sees("2 sessions")
        await user.press("escape")
        await user.sees("Read new.py")


@in_event_loop
async def test_after_clear_one_key_opens_the_new_transcript():
    log, path = start_claude("old")
    async with unnamed() as user:
        log.read("more.py", prose(90))
        log.say("Read it")
        log.save(path)
        await user.sees("Read more.py")
        start_claude()
        await user.sees(OFFER)
        await user.press("N")
        await user.sees("Read new.py")
        await user.sees(OFFER, present=False)


@in_event_loop
async def test_a_transcript_beside_one_that_was_copied_elsewhere_is_offered():
    log, _ = start_claude()
    async with opened(log.save()) as user:
        await first_look(user)
        assert OFFER not in user.screen()
        log.save("after-clear.jsonl")
        await user.sees(OFFER)


@in_event_loop
async def test_a_mistyped_name_is_met_with_the_near_one():
    write("notes.md", "Hello there")
    async with running(CtxduApp(*preload_or_wait(Inspection(Source("ntoes.md"))))) as user:
        await user.sees("Did you mean notes.md?")
        await user.press("o")
        await user.sees("similar name")
        await user.press("enter")
        await user.sees("No budget")


def test_near_names_cover_a_slip_in_a_folder_and_nothing_unlike():
    write("logs/run.jsonl", "{}")
    assert near_names(Path("log/run.jsonl")) == [Path("logs/run.jsonl")]
    assert near_names(Path("logs/trace.jsonl")) == []
