"""Secrets are planted in each kind of source, and looked for on every screen."""

import pytest

from cli.test_masking import MARK, SOURCES, transcript
from ctxdu.outputs import masking
from ctxdu_tui import clipboard
from ctxdu_tui.ui.details import describe
from ctxdu_tui.ui.look import DARK
from ctxdu_tui.ui.tree import View, visible_rows
from support import prose, write
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened, sessions_opened

KEY = "-----BEGIN PRIVATE" + " KEY-----\n" + f"{MARK * 8}\n" * 3 + "-----END PRIVATE" + " KEY-----"


def log_with_output(output):
    log = ClaudeLog()
    log.ask("Show it")
    log.read("deploy.yaml", output)
    log.say("Done")
    return log.save()


@pytest.mark.parametrize("kind", sorted(SOURCES.keys() - {"task"}))
@in_event_loop
async def test_no_row_pane_or_dialog_shows_a_secret(kind):
    screens = ""
    async with opened(*SOURCES[kind](), (120, 50)) as user:
        # A filter that every row matches opens them all.
        keys = ["slash", "e", "enter", "j", "j", "p", "j", "p", "c", "escape", "r", "escape", "["]
        for key in keys:
            await user.press(key)
            screens += user.screen()
    assert MARK[:6] not in screens
    assert "<redacted>" in screens


@in_event_loop
async def test_a_secret_on_several_lines_is_masked_unless_the_user_asks(monkeypatch):
    path = log_with_output(f"{KEY}\n- name: DB_PASSWORD\n  value: {MARK}\nlast line")
    for is_masking in (True, False):
        monkeypatch.setattr(masking, "_is_on", is_masking)
        async with opened(path, (60, 50)) as user:
            await user.press("slash", *"results", "enter")
            while user.selected != "Read deploy.yaml":
                await user.press("j")
            await user.sees("last line")
            assert (MARK in user.screen()) != is_masking


@in_event_loop
async def test_a_preview_masks_a_secret_that_a_cut_parts_from_its_name():
    text = f"{prose(300)}\n- name: DB_PASSWORD\n  value: {MARK}\n"
    async with opened(log_with_output(text)) as user:
        rows = visible_rows(user.fit, View(filter="deploy"))
        row = next(row for row in rows if row.parent and "DB_PASSWORD" in row.subject.item.text)
        row.subject = row.subject._replace(text=f"[…]\n  value: {MARK}")
        _, writer = describe(user.fit, row, previewing=True)
        shown = "\n".join(line.text for line in writer(DARK, 80))
    assert "value: <redacted>" in shown
    assert MARK not in shown


@in_event_loop
async def test_a_value_that_is_laid_out_apart_from_its_name_is_neither_shown_nor_copied(
    monkeypatch,
):
    copied = []
    monkeypatch.setattr(clipboard, "_copy_to_tmux", lambda data: not copied.append(data.decode()))
    path = write("agent.json", {"task": "Log in.", "input": {"password": f"h@nter {MARK}"}})
    async with opened(path) as user:
        await user.press("slash", *"password", "enter", "y")
        await user.sees("Copied")
        screens = user.screen()
        await user.press("p")
        screens += user.screen()
    assert "<redacted>" in copied[0]
    assert MARK not in screens + copied[0]


@in_event_loop
async def test_the_filter_does_not_match_a_masked_secret():
    async with opened(*transcript()) as user:
        assert any(row.parent for row in visible_rows(user.fit, View(filter="DB_PASSWORD")))
        assert not any(row.parent for row in visible_rows(user.fit, View(filter=MARK)))


@in_event_loop
async def test_the_sessions_screen_shows_no_secret(home):
    folder = home / ".claude" / "projects" / "-app"
    folder.mkdir(parents=True)
    log = ClaudeLog(cwd=f"/app/DB_PASSWORD={MARK}")
    log.ask("Start")
    log.say("Started")
    log.save(folder / "log.jsonl")
    async with sessions_opened((160, 40)) as user:
        await user.sees("DB_PASSWORD=<redacted>")
        assert MARK not in user.screen()


@pytest.mark.parametrize(
    ("text", "pasted"),
    [
        ("\x1b[1;31mred\x1b[0m\x1b[201~\x9b2J", "red"),
        ("\x1b]0;title\aa\x1b]8;;x\x1b\\b\x1b(B", "ab"),
        ("a\x00\x03\x08\x7f\x1b", "a"),
        ("1%\r2%\r\n\tdone\n", "1%\n2%\r\n\tdone\n"),
        ("gh" + f"p_{MARK}\x1b[0m{MARK * 3}", "<redacted>"),
    ],
)
def test_nothing_copied_holds_a_control_sequence(monkeypatch, text, pasted):
    copied = []
    monkeypatch.setattr(clipboard, "_copy_to_tmux", lambda data: not copied.append(data.decode()))
    clipboard.copy(text)
    assert copied == [pasted]
