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
    log.ask("Now describe in the manual how the importer treats files that do not fit in memory")
    log.say("Described.")
    return log


def long_conversation():
    log = ClaudeLog()
    for number in range(300):
        log.ask(f"Message {number}: {prose(4)}")
        log.say("Done")
    for _ in range(2):
        log.read("importer.py", prose(200))
    log.ask(f"The last request. {prose(40)}")
    log.say("Done")
    return log


def command_line(user):
    return str(user.app.screen.query_one("#pastes").content)


async def select_the_rule(user):
    await user.press("c")
    await user.sees("Skip")
    checklist = user.app.screen.query_one("Checklist")
    for _ in range(10):
        if checklist.selected.phrase.text.endswith(RULE):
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
        await user.sees("[x] Speed up the importer")
        assert RULE.rstrip(".") in command_line(user)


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
        await user.sees("✗ missing     request   Speed up the importer")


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


@in_event_loop
async def test_dead_weight_is_in_view_under_discard_despite_hundreds_of_messages():
    async with opened(long_conversation().save(), (80, 24)) as user:
        await user.press("c")
        await user.sees("Discard  [x] older copies of: Read importer.py")
        await user.sees("Earlier 0 of 300")
        assert "Read importer.py" in command_line(user).partition("Discard:")[2]


@in_event_loop
async def test_ticking_an_earlier_message_quotes_it():
    async with opened(long_conversation().save(), (80, 24)) as user:
        await user.press("c")
        await user.sees("Skip")
        assert "Message 298" not in command_line(user)
        await user.press("n", "n", "j", "space")
        await user.sees("▌Earlier  [x] Message 298")
        assert "the user's earlier words 'Message 298" in command_line(user)
        await user.press("end", "space")
        await user.sees("▌Earlier  [x] Message 0")
        await user.press("n")
        await user.sees("▌Preserve")


@in_event_loop
async def test_an_added_entry_gets_on_a_line_that_is_full():
    async with opened(long_conversation().save(), (80, 24)) as user:
        await user.press("c")
        await user.sees("Skip")
        await user.press("n", "n", *["space", "j"] * 4)
        await user.sees("(no room)")
        await user.press("a")
        await user.sees("name a thing")
        entry = "the order in which the regions are to be migrated"
        user.app.screen.query_one("Input").value = entry
        await user.press("enter")
        await user.sees(f"▌Preserve [x] {entry}")
        assert 0 < command_line(user).index("The last request") < command_line(user).index(entry)


@in_event_loop
async def test_what_a_summary_does_not_quote_is_only_counted():
    log = long_conversation()
    log.compact("Much was done.")
    log.ask("Go on")
    log.say("Going on")
    async with opened(log.save(), (80, 24)) as user:
        await user.sees("Not quoted in the last summary: 301 messages (r receipt, m copy)")
