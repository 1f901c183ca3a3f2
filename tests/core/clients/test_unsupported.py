"""Another agent's log is named and refused, never misread."""

import json

import pytest

from support import write
from support.logs import ClaudeLog

WORDS = [{"type": "text", "text": "Fix the parser"}]
ASKED = {"role": "user", "content": WORDS}
TOOL_USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "Read"}]}
PI_HEADER = {"type": "session", "version": 3, "id": "s", "timestamp": "t", "cwd": "/app"}
NODE = {"uuid": "u", "parentUuid": None, "sessionId": "s", "type": "user"}
LINES = {
    "Qwen Code": [NODE | {"message": {"role": "user", "parts": [{"text": "Fix it"}]}}],
    "Cursor": [{"role": "user", "message": {"content": WORDS}}] * 2,
    "Copilot CLI": [{"type": "session.start", "data": {"sessionId": "s"}}],
    "Goose": [{"working_dir": "/app", "message_count": 1}, ASKED],
    "Droid": [{"type": "session_start", "id": "s", "title": "Fix"}, {"message": ASKED}],
    "Kimi CLI": [{"role": "_checkpoint", "id": 0}, ASKED],
    "Kiro CLI": [{"version": "v1", "kind": "Prompt", "data": {"content": []}}],
    "Junie": [{"kind": "UserPromptEvent", "prompt": "Fix it"}],
    "CodeBuddy": [ASKED | {"providerData": {"conversationRequestId": "r"}}],
    "Command Code": [PI_HEADER, {"type": "message", "message": TOOL_USE}],
    "Antigravity": [{"step_index": 0, "source": "MODEL", "type": "X", "status": "DONE"}],
    "Cline": [{"ts": 1, "type": "say", "say": "text", "text": "Fix it"}],
}
DOCUMENTS = {
    "Amp": {"v": 9, "id": "T-1", "created": 1, "messages": [ASKED]},
    "Cline": {"messages": [ASKED, TOOL_USE | {"ts": 1, "modelInfo": {"id": "m"}}]},
    "Goose": {"working_dir": "/app", "conversation": [ASKED]},
    "Copilot Chat": {"responderUsername": "Copilot", "requests": []},
    "Continue": {"sessionId": "s", "workspaceDirectory": "/app", "history": []},
    "Cortex Code": {"session_id": "s", "working_directory": "/app", "history": [ASKED]},
    "Qwen Code": {"sessionId": "s", "projectHash": "h", "messages": [{"type": "qwen"}]},
}
PROSE = {
    "Aider": "\n# aider chat started at 2026-01-02 10:00:00\n\n#### fix it\n",
    "Cursor": "user:\n<user_query>\nFix it\n</user_query>\nassistant:\nDone\n",
}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


SAVED = [
    *((agent, as_lines(records)) for agent, records in LINES.items()),
    *((agent, json.dumps(records, indent=1)) for agent, records in LINES.items()),
    *((agent, json.dumps(data, indent=1)) for agent, data in DOCUMENTS.items()),
    *((agent, json.dumps(data)) for agent, data in DOCUMENTS.items()),
    *PROSE.items(),
]


@pytest.mark.parametrize(("agent", "text"), SAVED, ids=[agent for agent, _ in SAVED])
def test_another_agents_log_is_named_and_refused_whatever_its_suffix(ctxdu, agent, text):
    for name in ("log.jsonl", "log.json", "log.txt", "log"):
        result = ctxdu("report", write(name, text))
        assert result.status == 2, name
        assert f"a log of {agent}, which is not supported" in result.err, name


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"model": "claude-opus-4-6", "messages": [ASKED]}),
        json.dumps({"id": "run-1", "created": 1, "messages": [ASKED]}),
        json.dumps([ASKED, {"role": "assistant", "content": "Done", "ts": 1}]),
        json.dumps([{"role": "user", "parts": [{"text": "Fix it"}]}]),
    ],
)
def test_a_request_or_a_list_of_messages_still_opens(ctxdu, text):
    data = ctxdu("report", write("request.json", text), "--json").json
    assert data["kind"] == "request"
    assert data["used"] > 0


def test_prose_that_quotes_another_agents_log_is_text(ctxdu):
    text = "# Formats\n\n" + as_lines(LINES["Cursor"]) + PROSE["Aider"]
    assert ctxdu("report", write("notes.md", text), "--json").json["kind"] == "text"


@pytest.mark.parametrize(
    "records",
    [
        [NODE | {"message": {"role": "user", "segments": ["Fix it"]}}],
        [PI_HEADER, {"type": "agent_start"}, {"type": "message_end", "message": ASKED}],
    ],
)
def test_a_log_with_nothing_that_its_reader_understands_is_refused(ctxdu, records):
    result = ctxdu("report", write("log.jsonl", as_lines(records)))
    assert result.status == 2
    assert "not supported" in result.err


def test_a_log_that_has_only_just_begun_opens(ctxdu):
    assert ctxdu("report", write("log.jsonl", as_lines([PI_HEADER]))).status == 0


def test_claude_codes_bookkeeping_raises_no_warning(ctxdu):
    log = ClaudeLog()
    log.ask("Fix it")
    log.records += [{"type": "cost-state", "totalCostUSD": 1}, {"type": "not-invented-yet"}]
    log.say("Done")
    data = ctxdu("report", log.save(), "--json").json
    assert (data["warnings"], data["used"]) == ([], log.size)
