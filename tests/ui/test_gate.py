from ctxdu_tui import clipboard
from support import prose
from support.logs import ClaudeLog, CodexLog
from support.pilot import in_event_loop, opened

RULE = "Never touch the vendor folder."


def log_with_a_rule():
    log = ClaudeLog()
    log.ask(f"Speed up the importer for large files. {RULE}")
    log.read("importer.py", prose(20))
    log.edit("importer.py")
    log.say("It is faster now.")
    return log


async def select_the_rule(user):
    await user.press("c")
    await user.sees("Skip")
    checklist = user.app.screen.query_one("Checklist")
    for _ in range(10):
        if checklist.selected.phrase.text.startswith("Never touch"):
            return
        await user.press("j")
    raise AssertionError(user.screen())


@in_event_loop
async def test_edits_survive_closing_the_gate_and_a_growing_log():
    log = log_with_a_rule()
    async with opened(log.save()) as user:
        await select_the_rule(user)
        await user.press("space", "d", *"chatter", "enter", "escape")
        log.read("later.py", prose(200))
        log.say("Read it")
        log.save()
        await user.sees("Read later.py")
        await user.press("c")
        await user.sees("[x] chatter")
        unticked = [line for line in user.screen().split("\n") if "[ ]" in line]
        assert len(unticked) == 1
        assert "Never touch" in unticked[0]


@in_event_loop
async def test_jump_from_an_entry_to_the_item_that_it_came_from():
    async with opened(log_with_a_rule().save()) as user:
        await select_the_rule(user)
        await user.sees("call 1")
        await user.press("g")
        await user.sees("It came from here")
        assert user.selected.startswith("You: Speed up the importer")
        assert user.fit.context.facts.timeline.at is None


@in_event_loop
async def test_jump_to_the_call_when_the_item_has_left_the_window():
    log = log_with_a_rule()
    log.compact("The importer is being made faster.")
    log.ask("Go on")
    log.say("Going on")
    async with opened(log.save()) as user:
        await select_the_rule(user)
        await user.press("g")
        await user.sees("It came from here")
        assert user.fit.context.facts.timeline.at == 1
        assert user.selected.startswith("You: Speed up the importer")
        await user.press("r", "escape", "n", "r")
        await user.sees("✗ missing    constraint")


@in_event_loop
async def test_a_client_whose_command_takes_no_text_is_served_in_two_steps(monkeypatch):
    copied = []
    copy = clipboard.copy

    def recording(text, *routes):
        copied.append(text)
        return copy(text, *routes)

    monkeypatch.setattr(clipboard, "copy", recording)
    log = CodexLog()
    log.ask(f"Speed up the importer for large files. {RULE}")
    log.use("shell", {"command": ["ls"]}, "importer.py")
    async with opened(log.save()) as user:
        await user.press("c")
        await user.sees("one at a time")
        await user.press("enter")
        await user.sees("Step 1 of 2")
        assert copied == ["/compact"]
        await user.press("enter")
        await user.sees("Step 2 of 2")
        assert "Speed up the importer" in copied[1]
