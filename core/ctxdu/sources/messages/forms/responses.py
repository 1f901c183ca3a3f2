"""An item of OpenAI's Responses API that is not a message."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks, media
from ctxdu.sources.messages.forms.media import read_rest
from ctxdu.sources.messages.piece import Place, plain

_ARGUMENT_KEYS = ("arguments", "input", "action", "actions", "operation", "code")


def read_item(found: Collector, item: dict[str, Any], at: Place) -> None:
    kind = str(item.get("type"))
    found.speak_as(str(item.get("role", "assistant")))
    if kind == "reasoning":
        read_reasoning(found, item, at)
    elif kind.endswith("_output") or kind == "mcp_approval_response":
        _read_output(found, kind, item, at)
    elif item.get("call_id") or kind == "mcp_approval_request":
        _read_call(found, kind, item, at)
    elif kind == "item_reference":
        # What it stands for may be half of a pair.
        found.unsized(kind, at, protected=True)
    else:
        media.read_sealed(found, kind, item, at, protected=kind == "compaction")


def read_reasoning(found: Collector, item: dict[str, Any], at: Place) -> None:
    """The model sees the reasoning itself, which is encrypted or kept by the provider."""
    words = _words(item.get("content"))
    summary = _words(item.get("summary")) or values.text(item.get("reasoning"))
    text = words or summary
    found.add(
        "thinking",
        text or "[reasoning]",
        at,
        name="reasoning",
        size=None if text else 0,
        basis="estimated",
        is_unsized=not words,
    )


def _words(parts: Any) -> str:
    listed = map(plain, parts) if isinstance(parts, list) else ()
    return "\n".join(values.text(values.table(part).get("text")) for part in listed)


def _read_call(found: Collector, kind: str, item: dict[str, Any], at: Place) -> None:
    key = next((key for key in _ARGUMENT_KEYS if key in item), "arguments")
    tool = item.get("name") or kind.removesuffix("_call")
    # The arguments of a built-in tool have a schema that a shorter form might not meet.
    slot = (*at, key) if kind in ("function_call", "custom_tool_call") else ()
    found.call(item.get("call_id") or item.get("id"), tool, plain(item.get(key)), at, slot)
    read_rest(found, item, at, key)


def _read_output(found: Collector, kind: str, item: dict[str, Any], at: Place) -> None:
    call_id = item.get("call_id") or item.get("approval_request_id") or item.get("id")
    output = plain(item.get("output"))
    if kind == "shell_call_output" and isinstance(output, list) and output:
        _read_shell_output(found, call_id, output, at)
        return
    found.answer(call_id, failed=item.get("status") == "failed")
    if "output" in item:
        blocks.read_result(found, output, at, (*at, "output"))
        read_rest(found, item, at, "output")
    else:
        media.read_sealed(found, kind, item, at)


def _read_shell_output(found: Collector, call_id: Any, output: list[Any], at: Place) -> None:
    for run, place in found.entries(output, (*at, "output")):
        outcome = values.table(plain(run.get("outcome")))
        failed = bool(outcome.get("exit_code")) or outcome.get("type") == "timeout"
        found.answer(call_id, failed=failed)
        found.text(run.get("stdout"), at, (*place, "stdout"))
        if run.get("stderr"):
            found.text(run["stderr"], at, (*place, "stderr"))
