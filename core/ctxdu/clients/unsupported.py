"""Agents whose logs ctxdu cannot read, and how to know each one.

Many look enough like a supported log, or like a request, to give wrong figures. Each sign must
be one that no supported log and no request to a provider has.
"""

import re
from collections.abc import Callable

from ctxdu.clients.events import Record
from ctxdu.io.values import table, tables, text


def _has(record: Record, *keys: str) -> bool:
    return all(key in record for key in keys)


def _is_qwen(record: Record) -> bool:
    has_parts = "parts" in table(record.get("message"))
    return _has(record, "uuid", "sessionId") and (has_parts or "systemPayload" in record)


def _is_cursor(record: Record) -> bool:
    is_wrapped = "content" in table(record.get("message")) and "content" not in record
    return "role" in record and "type" not in record and is_wrapped


def _is_amp(record: Record) -> bool:
    is_thread = text(record.get("id")).startswith("T-") or _has(record, "v", "created")
    return "messages" in record and is_thread


def _is_copilot_cli(record: Record) -> bool:
    kinds = ("session.start", "session.resume", "user.message", "assistant.message")
    return record.get("type") in kinds and "data" in record


def _is_copilot_chat(record: Record) -> bool:
    session = table(record.get("v")) if record.get("kind") == 0 else record
    return _has(session, "requests", "responderUsername")


def _is_cline(record: Record) -> bool:
    if record.get("type") in ("say", "ask"):
        return _has(record, "ts", record["type"])
    messages = (record, *tables(record.get("messages")))
    return any(_has(message, "role", "ts", "modelInfo") for message in messages)


def _is_goose(record: Record) -> bool:
    if "working_dir" in record:
        return "message_count" in record or "conversation" in record
    return _has(record, "role", "created") and "agentVisible" in table(record.get("metadata"))


def _is_droid(record: Record) -> bool:
    return record.get("type") == "session_start" and _has(record, "id", "title")


def _is_kimi(record: Record) -> bool:
    if record.get("role") == "_checkpoint":
        return "id" in record
    begins_a_turn = table(record.get("message")).get("type") == "TurnBegin"
    return begins_a_turn or record.get("role") in ("_system_prompt", "_usage")


def _is_kiro(record: Record) -> bool:
    is_message = record.get("kind") in ("Prompt", "AssistantMessage", "ToolResults")
    return is_message and "content" in table(record.get("data"))


def _is_junie(record: Record) -> bool:
    return record.get("kind") in ("SessionA2uxEvent", "UserPromptEvent")


def _is_codebuddy(record: Record) -> bool:
    return "conversationRequestId" in table(record.get("providerData"))


def _is_command_code(record: Record) -> bool:
    """Its header is pi's, but its tool calls are not."""
    blocks = tables(table(record.get("message")).get("content"))
    uses_a_tool = any(block.get("type") == "tool_use" for block in blocks)
    return record.get("type") == "message" and "uuid" not in record and uses_a_tool


_BY_RECORD: dict[str, Callable[[Record], bool]] = {
    "Qwen Code": _is_qwen,
    "Cursor": _is_cursor,
    "Amp": _is_amp,
    "Copilot CLI": _is_copilot_cli,
    "Copilot Chat": _is_copilot_chat,
    "Cline": _is_cline,
    "Goose": _is_goose,
    "Droid": _is_droid,
    "Kimi CLI": _is_kimi,
    "Kiro CLI": _is_kiro,
    "Junie": _is_junie,
    "CodeBuddy": _is_codebuddy,
    "Command Code": _is_command_code,
    "Antigravity": lambda record: _has(record, "step_index", "source", "type", "status"),
    "Continue": lambda record: _has(record, "sessionId", "workspaceDirectory", "history"),
    "Cortex Code": lambda record: _has(record, "session_id", "working_directory", "history"),
}
# For logs that are prose, or that a client would take for its own by their first bytes.
_BY_START = {
    "Aider": re.compile(rb"\s*# aider chat started at \d"),
    "Cursor": re.compile(rb"\s*user:\s+(?:<timestamp>[^<]*</timestamp>\s*)?<user_query>"),
    "Qwen Code": re.compile(rb'\s*\{\s*"sessionId"(?=.*"projectHash").*"type":\s*"qwen"', re.S),
}


def agent_that_wrote(record: Record) -> str | None:
    return next((agent for agent, wrote in _BY_RECORD.items() if wrote(record)), None)


def agent_starting(head: bytes) -> str | None:
    start = head.removeprefix(b"\xef\xbb\xbf")
    return next((agent for agent, pattern in _BY_START.items() if pattern.match(start)), None)
