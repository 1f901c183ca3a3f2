"""What `ctxdu hook` says around a compaction, to each client and to the plugin."""

import io
import json
import sys

import pytest

from ctxdu.clients import client_named
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.plugin import plugin_line
from support import prose, write
from support.logs import ClaudeLog, tool_use

BEFORE = {"hook_event_name": "PreCompact"}
AFTER = {"hook_event_name": "SessionStart", "source": "compact"}


@pytest.fixture
def hook(ctxdu, monkeypatch):
    def call(event, *flags):
        given = {"transcript_path": "s1.jsonl", "session_id": "s1", "session": "s1"} | event
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(given).encode())))
        outcome = ctxdu("hook", *flags)
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.out

    return call


@pytest.fixture
def log():
    log = ClaudeLog()
    log.ask("Port the lexer")
    log.edit("lexer.py")
    log.say("Done")
    log.save("s1.jsonl")
    return log


def test_a_compaction_gets_the_preserve_list_but_nothing_twice(hook, ctxdu, log):
    listed = hook(BEFORE)
    assert listed.startswith("Preserve: ") and "Port the lexer" in listed and "lexer.py" in listed
    listed = hook(BEFORE | {"custom_instructions": "keep lexer.py"})
    assert "Port the lexer" in listed and "lexer.py" not in listed
    own_line = ctxdu("compact", "s1.jsonl").out.removeprefix("/compact ")
    assert hook(BEFORE | {"custom_instructions": own_line}) == ""


def test_the_agent_learns_of_recall_even_if_nothing_was_lost(hook, ctxdu, log):
    log.compact("The user said: Port the lexer")
    log.save("s1.jsonl")
    *_, command = hook(AFTER).splitlines()
    arguments = command.split()[command.split().index("recall") : -1]
    assert "lexer.py" in ctxdu(*arguments, "lexer.py").out


@pytest.mark.parametrize(
    ("client", "encoding", "most"),
    [("claude-code", "utf-16-le", 20_000), ("codex", "utf-8", 10_000)],
)
def test_the_output_is_within_the_limit_as_the_client_counts(hook, client, encoding, most):
    log = ClaudeLog()
    for number in range(100):
        log.ask(f"{number} " + "🙂 \x07 不要 " * 30)
        log.say("Yes")
    log.save("s1.jsonl")
    out = hook(AFTER, "--client", client)
    if client == "codex":
        out = json.loads(out)["hookSpecificOutput"]["additionalContext"]
    assert most * 0.9 < len(out.encode(encoding)) <= most


def test_a_hook_on_each_prompt_answers_once_for_each_compaction(hook, log):
    def prompt():
        log.save("s1.jsonl")
        return hook({"hook_event_name": "BeforeAgent"}, "--client", "gemini")

    assert prompt() == ""
    for _ in range(2):
        log.compact("Nothing of note.")
        log.say("The turn goes on.")
        assert "Port the lexer" in prompt()
        assert prompt() == ""


def test_the_plugin_leaves_to_the_settings_what_they_run(hook, log, home):
    settings = client_named("claude-code").hooks().settings("'/my tools/ctxdu'")
    del settings["hooks"]["PreCompact"]  # As an earlier release printed them.
    write(home / ".claude/settings.json", settings)
    assert hook(AFTER) and hook(BEFORE, "--plugin")
    assert hook(AFTER, "--plugin") == ""


@pytest.mark.parametrize("flags", [["--client"], ["--client", "pi"], ["--plugin"]])
def test_it_says_nothing_of_a_file_that_is_no_log(hook, flags):
    write("s1.jsonl", "Only words.")
    assert hook(BEFORE, *flags) == hook(AFTER, *flags) == ""


def line_dropping(*labels):
    inspection = Inspection(Source("s1.jsonl"))
    context = inspection.load()
    results = (item for item in context.items() if item.role == "result")
    inspection = inspection.choosing(drops=frozenset(x.id for x in results if x.label in labels))
    return plugin_line(inspection, inspection.fit(context))


def shown_to_a_plugin(log):
    for record in log.records:
        if "message" in record:
            content = record["message"]["content"]
            [block] = [{"text": content}] if isinstance(content, str) else content
            shown = {"role": record["type"], "text": block.get("text", ""), "toolUses": []}
            if "input" in block:
                use = {"tool_use_id": block["id"], "tool": block["name"], "input": block["input"]}
                shown["toolUses"] = [use]
            if "tool_use_id" in block:
                result = {"tool_use_id": block["tool_use_id"], "text": block["content"]}
                shown["toolResults"] = [result | {"isError": False}]
            yield shown | {"handle": record["uuid"]}


@pytest.fixture
def question(hook):
    log = ClaudeLog()
    log.ask("Port the lexer")
    log.respond(*(tool_use(name, "Bash", {"command": f"cat {name}"}) for name in ("old", "new")))
    log.result("old", prose(300))
    log.attach("queued_command", prompt="And never push")
    log.result("new", prose(200))
    log.say("Done")
    log.save("s1.jsonl")
    assert line_dropping() is None
    hook({}, "--plugin-module")
    instructions = line_dropping("Bash cat old").removeprefix("/compact ")
    return {"instructions": instructions, "messages": list(shown_to_a_plugin(log))}


def test_the_plugin_cuts_what_was_dropped_and_keeps_words_typed_meanwhile(hook, question):
    *start, stub, other_result, typed, end = json.loads(hook(question, "--plugin-module"))[
        "messages"
    ]
    assert (start, other_result["toolResults"][0]["text"], end) == ([0, 1, 2], prose(200), 5)
    assert "ctxdu recall --id" in stub["toolResults"][0]["text"]
    assert typed == {"role": "user", "text": "And never push", "toolUses": []}
    assert hook(AFTER) == ""
    assert hook(AFTER)


def test_the_plugin_gets_no_messages_unless_all_is_in_order(hook, question):
    for change in (
        {"session": "another"},
        {"instructions": "ctxdu-trim 0123456789"},
        {"messages": question["messages"][:1]},
    ):
        assert "messages" not in hook(question | change, "--plugin-module")
    assert hook(AFTER)


def test_no_line_is_offered_once_the_session_has_ended(hook, question):
    hook({"hook_event_name": "SessionEnd"}, "--plugin")
    assert line_dropping() is None
