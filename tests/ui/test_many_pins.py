from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened


def many_reads():
    log = ClaudeLog()
    log.ask("Rename the billing module and update everything that imports it")
    for number in [*range(60), 0]:
        log.read(f"/app/billing/module_{number}.py", f"line of file {number}\n" * 200)
    log.say("Renamed. Shall I commit?")
    log.ask("commit")
    log.say("Committed")
    return log.save()


@in_event_loop
async def test_pinning_many_takes_a_second_press_in_a_row():
    async with opened(many_reads()) as user:
        await user.press("space")
        await user.sees("Pin 61 items of tool results, 1 of them dead weight? Press Space again.")
        await user.press("v", "space")
        assert not user.fit.pinned
        await user.press("space")
        assert len(user.fit.pinned) == 61
        assert "dead weight" not in user.screen()


@in_event_loop
async def test_many_pins_are_named_as_a_class_and_leave_room_for_the_request():
    async with opened(many_reads(), (120, 50)) as user:
        await user.press("space", "space", "c")
        await user.sees("Skip")
        line = user.app.screen._command().line
        assert "all items that the user pinned" in line
        assert "'commit'" in line


@in_event_loop
async def test_a_pinned_item_is_not_advised_to_be_discarded():
    async with opened(many_reads(), (120, 50)) as user:
        await user.press("slash", *"module_0", "enter", "home")
        for _ in range(6):
            if "ctxdu trim" not in user.screen():
                await user.press("j")
        await user.sees("ctxdu trim")
        await user.press("space")
        await user.sees("ctxdu trim", present=False)


@in_event_loop
async def test_the_gate_says_how_far_auto_compaction_is():
    async with opened(many_reads()) as user:
        await user.press("c")
        await user.sees("Auto-compaction starts at 33k remaining.")
