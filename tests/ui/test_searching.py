from ctxdu.outputs.recall import clock
from ctxdu_tui import clipboard
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened

TIME = 1_772_359_200
OLD = "filler\n" * 200 + "the quagga was here\n"


def compacted_log():
    log = ClaudeLog(timestamp="2026-03-01T10:00:00Z")
    log.ask("Start")
    log.read("old.txt", OLD)
    log.compact("We worked.")
    log.read("new.txt", "filler\n" * 200 + "a Zebra is here\n")
    log.say("Done")
    return log.save()


@in_event_loop
async def test_the_filter_searches_contents_and_shows_the_match_with_its_time():
    async with opened(compacted_log()) as user:
        await user.press("slash", *"zebra", "enter", "enter")
        assert user.selected == "Read new.txt"
        await user.sees("a Zebra is here")
        await user.sees(clock(TIME, with_date=False))


@in_event_loop
async def test_one_key_widens_the_search_to_the_whole_log(monkeypatch):
    copied, copy = [], clipboard.copy
    monkeypatch.setattr(
        clipboard, "copy", lambda text, *rest: copied.append(text) or copy(text, *rest)
    )
    async with opened(compacted_log()) as user:
        await user.press("slash", *"quagga")
        await user.sees("nothing matches")
        await user.press("ctrl+r")
        await user.sees(f"{clock(TIME)}  Read old.txt")
        await user.sees("the quagga was here")
        await user.press("enter", "ctrl+r")
        await user.sees("nothing matches")
        await user.press("ctrl+r")
        await user.sees("not in context")
        await user.press("y")
        await user.sees("Copy by hand")
        assert copied == [OLD]
