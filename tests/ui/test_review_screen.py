"""The review's own rows: the client's part, and findings that share a cause."""

from support import write
from support.pilot import in_event_loop, opened
from support.reviews import skill


@in_event_loop
async def test_joined_findings_are_ticked_at_once_and_open_to_their_places():
    for name in "abc":
        skill(".claude/skills/group", name)
    async with opened(".") as user:
        await user.sees("3 alike")
        await user.press("space")
        await user.sees("1 of 1 ticked")
        await user.press("enter")
        await user.sees("group/c/SKILL.md")


@in_event_loop
async def test_the_clients_own_part_says_where_it_came_from():
    write("CLAUDE.md", "Be brief.\n")
    async with opened(".") as user:
        await user.sees("so the first prompt is ~")
        await user.press("down")
        await user.sees("An estimate, as measured on Claude Code")
        await user.press("enter", "down", "p", "d", "space")
        await user.sees("Schema of Bash")
