import re

import pytest
from textual.app import App

from ctxdu.model.context import Choices
from support import DEMO, prose, write
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened

SESSION = DEMO / "claude-code" / "session.jsonl"
SMALL = (80, 24)


@in_event_loop
async def test_a_transcript_leads_with_its_verdict_and_the_key():
    async with opened(SESSION, SMALL) as user:
        verdict, outlook = user.screen().split("\n")[1:3]
        assert re.search(r"Trim now .* Press t\.", verdict)
        assert re.search(
            r"\d+k is tool results \(mostly Bash\), and \d+k the client's own", outlook
        )
        await user.press("[")
        await user.sees("Looking back")
        assert "Trim now" not in user.screen()


@in_event_loop
async def test_it_opens_on_what_can_be_acted_on_with_every_component_in_view():
    async with opened(SESSION, SMALL) as user:
        assert user.selected == "tool results"
        await user.sees("is dead weight, which a trim (t) cuts first")
        await user.sees("Bash python -m billing.reconcile")
        for component in user.fit.components:
            assert not component.items or f"▸ {component.name.replace('_', ' ')}" in user.screen()


@in_event_loop
async def test_a_larger_part_that_cannot_be_changed_does_not_lead():
    log = ClaudeLog()
    log.ask("Start")
    log.read("a.py", prose(50))
    log.say("Read it")
    async with opened(log.save()) as user:
        assert max(user.fit.components, key=lambda one: one.used).name == "system"
        assert user.selected == "tool results"
        await user.sees("Carry on")


@in_event_loop
async def test_a_transcript_shows_pruning_only_after_a_cut_of_the_users():
    async with opened(SESSION, SMALL) as user:
        assert not re.search("trims it to|After|Budget", user.screen())
        await user.press("enter", "j", "d")
        await user.sees("with 1 cut")
        await user.sees("After")


@in_event_loop
async def test_the_header_and_the_gate_give_the_same_percentage():
    async with opened(SESSION, SMALL) as user:
        percent = re.search(r"(\d+)% of 200k", user.screen())[1]
        await user.press("c")
        await user.sees(f"Context: {percent}% used")


@pytest.mark.parametrize(
    ("source", "choices", "says"),
    [
        ("release-planner", Choices(), r"Over budget by 440 +b copies the fitted bundle"),
        ("release-planner", Choices(budget=90_000), r"Working memory is 777 over"),
        ("project", Choices(), r"\d findings .* wasted on each call"),
        ("agent-loop/trace.jsonl", Choices(), r"1 cache break .* goes to the cause"),
    ],
)
@in_event_loop
async def test_other_sources_say_where_they_stand(source, choices, says):
    async with opened(DEMO / source, SMALL, choices=choices) as user:
        assert re.search(says, user.screen())


@pytest.mark.parametrize(("budget", "says"), [(None, "No budget"), (5000, "It fits")])
@in_event_loop
async def test_a_text_says_whether_it_fits(budget, says):
    async with opened(write("notes.md", prose(5)), SMALL, choices=Choices(budget=budget)) as user:
        assert says in user.screen()


@in_event_loop
async def test_the_light_theme_named_in_the_environment_has_a_light_background(monkeypatch):
    monkeypatch.setenv("TEXTUAL_THEME", "ctxdu-light")
    monkeypatch.setattr(App.theme, "_default", "ctxdu-light")  # As Textual does on import.
    async with opened(DEMO / "release-planner", SMALL) as user:
        assert user.app.screen.styles.background.brightness > 0.9
