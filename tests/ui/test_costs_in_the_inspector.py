from ctxdu_tui.cli.demo import EXAMPLES
from support import DEMO
from support.pilot import in_event_loop, opened

SESSION = DEMO / "claude-code" / "session.jsonl"


@in_event_loop
async def test_leap_to_a_cache_break_and_read_its_cost_and_cause():
    async with opened(SESSION) as user:
        await user.press("i")
        await user.sees("$0.43 cache break: expired")
        while user.fit.context.facts.timeline.at != 10:
            assert (user.fit.context.facts.timeline.at or 99) > 10
            await user.press("{")
        await user.sees("cache break: $0.43 extra, the cache had expired")


@in_event_loop
async def test_sort_by_what_items_carried():
    async with opened(SESSION, (120, 50)) as user:
        await user.press("enter", "s")
        await user.sees("by carried")
        table = user.app.screen.query_one("AllocationTable")
        carried = []
        for _ in range(6):
            await user.press("j")
            carried.append(table.selected.subject.item.carried)
        assert carried == sorted(carried, reverse=True)
        assert "Carried" in user.screen()


@in_event_loop
async def test_the_price_of_the_next_call_follows_the_clock():
    async with opened(SESSION, options=EXAMPLES["transcript"].inspection.options) as user:
        await user.press("i")
        await user.sees("after 1 h idle")
    async with opened(SESSION) as user:
        await user.press("i")
        await user.sees("cache cold: next call ~$1.10, then ~$0.06")


@in_event_loop
async def test_the_marks_and_terms_are_explained():
    async with opened(SESSION, (80, 100)) as user:
        await user.press("question_mark", "end")
        await user.sees("Carried  Its tokens")
        await user.sees("dead weight  Output")
