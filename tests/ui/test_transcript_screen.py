from support import DEMO, prose
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened

SESSION = DEMO / "claude-code" / "session.jsonl"


@in_event_loop
async def test_the_table_follows_a_growing_transcript():
    log = ClaudeLog()
    log.ask("Start")
    log.say("Started")
    async with opened(log.save()) as user:
        await user.sees("% of 200k (assumed) · compacts at 167k")
        await user.press("i")
        log.read("new.py", prose(500))
        log.say("Read it")
        log.save()
        await user.sees("Read new.py")
        assert user.fit.used == log.size


@in_event_loop
async def test_move_along_the_timeline_and_back_to_now():
    async with opened(SESSION) as user:
        now, timeline = user.fit.used, user.fit.context.facts.timeline.moments
        await user.press("[", "[")
        await user.sees(f"call {len(timeline) - 1} of {len(timeline)}")
        assert user.fit.used == timeline[-2].prompt
        while "after a compaction" not in user.screen():
            assert user.fit.context.facts.timeline.at > 3
            await user.press("{")
        await user.press("n")
        assert user.fit.used == now


@in_event_loop
async def test_group_by_tool_then_by_server():
    async with opened(SESSION, (100, 50)) as user:
        await user.press("g", "j", "j")
        assert user.selected == "Read"
        await user.press("enter")
        assert user.selected == "Read tests/data/downgrades.csv"
        await user.press("g")
        await user.sees("▸ tracker")


@in_event_loop
async def test_open_a_subagent_and_go_back():
    async with opened(SESSION) as user:
        await user.press("slash", *"opens", "enter", "enter")
        await user.sees("claude-haiku")
        await user.sees("Esc goes back")
        await user.press("escape")
        await user.sees("claude-opus")


@in_event_loop
async def test_tick_edit_and_add_in_the_gate_then_take_a_preset():
    async with opened(SESSION, (120, 40)) as user:
        await user.press("c")
        await user.sees("Run: Fix the rounding of prorated refunds")
        await user.press("space", "j", "e", *"new.py", "enter", "d", *"the chatter", "enter")
        await user.sees("Preserve: branch 'new.py'; edited files")
        await user.press("p")
        await user.sees("Planning is complete")
        await user.sees("the chatter")
        await user.press("enter")
        await user.sees("Copy and run:")
        await user.sees("type `continue`")


@in_event_loop
async def test_pins_are_remembered_for_the_next_run():
    async with opened(SESSION) as user:
        await user.press("slash", *"BILL", "enter", "space")
        pins = user.fit.choices.pins
    async with opened(SESSION) as user:
        assert user.fit.choices.pins == pins != frozenset()
