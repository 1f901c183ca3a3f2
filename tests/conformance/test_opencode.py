"""Real sessions of OpenCode, read from its store; and where it compacts."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance import mcp_server
from conformance.checks import assert_calls_match, marker, markers_in
from conformance.drivers.opencode import MODEL, VERSIONS, OpenCode2
from conformance.model import Reply, ToolCall, Usage
from support import write

# Version 1 keeps none of these in its store.
UNLOGGED_BY_1 = ("description", "shop-instructions", "shop-tool")


def is_conversation(request):
    """Version 2 asks for a summary with the conversation's own tools."""
    last = str(request.body["messages"][-1])
    return bool(request.body.get("tools")) and "structured summary" not in last


def usage_of(request, output=60):
    """It must be plausible: ctxdu leaves out what the usage shows to have taken no room."""
    return Usage(len(request.text) // 3, cache_read=500, output=output)


def sized(reply, output):
    return lambda request: replace(reply, usage=usage_of(request, output))


@pytest.fixture(scope="module", params=VERSIONS)
def opencode(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("opencode")) as driver:
        driver.model.is_scripted = is_conversation
        # Version 2 asks again unless a summary has its template's headings.
        driver.model.aside = lambda one: f"## Objective\n{marker(f'aside-{one.number}')}"
        driver.model.usage = usage_of
        yield driver


@pytest.fixture(scope="module")
def story(opencode):
    """Tools, a subagent, a server, both kinds of compaction, a resume and then a fork."""
    is_2 = isinstance(opencode, OpenCode2)
    server = {"type": "local", "command": mcp_server.command("shop")}
    opencode.use_project("story", {"mcp": {"shop": server}})
    project = opencode.project
    write(project / "AGENTS.md", marker("agents"))
    write(project / "cart/AGENTS.md", marker("nested"))
    notes = write(project / "cart/notes.txt", marker("notes"))
    long = write(project / "long.txt", marker("top") + "\nA line." * 400 + "\n" + marker("bottom"))
    front = f"name: pack\ndescription: {marker('description')}"
    write(project / ".opencode/skills/pack/SKILL.md", f"---\n{front}\n---\nPack it.")
    lookup = ToolCall("shop_lookup", {})
    if is_2:
        lookup = ToolCall("execute", {"code": "return await tools.shop.lookup({})"})

    opencode.begin()
    opencode.wait_for_server("shop")
    parent = opencode.session
    both = (opencode.read(notes), opencode.shell(f"echo {marker('echo')}"))
    thinking = marker("thinking") + " well" * 300
    first = sized(Reply(marker("comment"), calls=both, thinking=thinking), output=450)
    delegation = [opencode.subagent(marker("task")), marker("report")]
    calls = opencode.say(marker("ask"), [first, lookup, *delegation, marker("answer")])
    of_subagent = calls.pop(3)
    # Too long to be kept by a compaction, unlike the turn after it.
    essay = sized(Reply(marker("essay") + " word" * 20_000), output=33_000)
    calls += opencode.say(marker("write"), [essay])
    calls += opencode.say(marker("recent"), [opencode.read(long), marker("kept")])
    opencode.compact()
    nearly_full = Reply(marker("full"), usage=Usage(190_000))
    calls += opencode.say(marker("fill"), [nearly_full])
    calls += opencode.say(marker("next"), [marker("after")])
    opencode.stop()
    opencode.wait_for_server("shop")
    calls += opencode.say(marker("resume"), [marker("resumed")])
    totals = opencode.own_totals()
    opencode.fork()
    of_fork = opencode.say(marker("fork"), [marker("forked")])
    return SimpleNamespace(
        parent=parent,
        fork=opencode.session,
        calls=calls,
        of_subagent=of_subagent,
        of_fork=of_fork,
        totals=totals,
        unlogged=() if is_2 else UNLOGGED_BY_1,
    )


def test_each_call_shows_what_its_request_held(opencode, story):
    assert {"nested", "echo", "shop-result", "report"} <= markers_in(story.calls[3].text)
    assert_calls_match(opencode, opencode.log(), story.calls, story.unlogged, session=story.parent)
    report = opencode.report(opencode.log(), "--session", story.parent)
    assert report["transcript"]["compactions"] == 2


def test_a_fork_holds_its_parents_window_and_pays_for_its_own_calls(opencode, story):
    first = len(story.calls) + 1
    log = opencode.log()
    assert_calls_match(opencode, log, story.of_fork, story.unlogged, first, session=story.fork)
    assert opencode.report(log, "--session", story.fork)["spend"]["calls"] == 1


def test_a_subagent_is_reached_from_its_result(opencode, story):
    context = opencode.context(opencode.log(), session=story.parent, at=4)
    [link] = {item.link for item in context.items() if item.link}
    assert_calls_match(
        opencode, link.path, [story.of_subagent], story.unlogged, session=link.session
    )


def test_spend_is_the_clients_own_total(opencode, story):
    spend = opencode.report(opencode.log(), "--session", story.parent)["spend"]
    tokens = story.totals["tokens"]
    assert (spend["input"], spend["output"]) == (tokens["input"], tokens["output"])
    assert spend["cache_read"] == tokens["cache"]["read"] > 0
    assert spend["cost"] == pytest.approx(story.totals["cost"])


def limited(**limit):
    return {"provider": {"anthropic": {"models": {MODEL: {"limit": limit}}}}}


SETTINGS = {
    "usual": {},
    "small": limited(context=80_000, output=8_000),
    "reserved": {"compaction": {"reserved": 50_000}},
    "reserved-input": {
        "compaction": {"reserved": 9_000},
        **limited(context=150_000, input=120_000, output=30_000),
    },
}
SETTINGS_OF_2 = {
    "buffer": {"compaction": {"buffer": 60_000}},
    "percentage": {"compaction": {"buffer": "40%"}},
    "providers": {"providers": limited(context=300_000, output=8_000)["provider"]},
}


def context_of(opencode):
    return opencode.context(opencode.log(), session=opencode.session)


def compactions_after(opencode, tokens):
    opencode.say("Go on.", [Reply("Done.", usage=Usage(tokens - 10, output=10))])
    # Version 2 compacts only when it is about to make another call.
    opencode.say("And?")
    return context_of(opencode).facts.transcript.compactions


@pytest.mark.parametrize("name", [*SETTINGS, *SETTINGS_OF_2])
def test_it_compacts_where_ctxdu_says(opencode, name):
    if name in SETTINGS_OF_2 and not isinstance(opencode, OpenCode2):
        pytest.skip("a setting of version 2")
    opencode.use_project(name, (SETTINGS | SETTINGS_OF_2)[name])
    opencode.begin()
    opencode.say("Start.")
    point = context_of(opencode).budget
    assert compactions_after(opencode, point - 50) == 0
    assert compactions_after(opencode, point + 50) == 1


def test_compaction_can_be_turned_off(opencode):
    opencode.use_project("off", {"compaction": {"auto": False}})
    opencode.begin()
    assert compactions_after(opencode, 199_000) == 0
    assert context_of(opencode).budget == 200_000
