"""Names the text that Claude Code injects by what a person would recognise."""

import re

from ctxdu.clients.events import Entry
from ctxdu.clients.markup import without_markup
from ctxdu.model.text import one_line

_WIDTH = 80
_HEAD = 2000  # Characters. What names a notice comes before its body.
_AGENT_SUMMARY = re.compile(r'Agent "(.+)"')
_COMMAND_SUMMARY = re.compile(r'Background command "(.+)"')
_TEAMMATE = re.compile(r'<teammate-message[^>]*?\bteammate_id="([^"]+)"')
_BEFORE_A_SUMMARY = re.compile(r"^(?:Summary:|<summary>)$", re.M)
_AFTER_A_SUMMARY = re.compile(
    r"^(?:</summary>|If you need specific details from|Recent messages are preserved"
    r"|(?:Please c|C)ontinue the conversation from where)",
    re.M,
)
_AFTER_A_RESULT = re.compile(r"\n(?:<system-reminder>|agentId: |<usage>)|</tool_use_error>")


def named(entry: Entry) -> Entry:
    """The same notice, with a label if it is of a known kind."""
    head = entry.text[:_HEAD].lstrip()
    if "<task-notification>" in head:
        entry.label = _task_label(_tag("summary", head))
        entry.agent = _tag("task-id", head)
    elif teammate := _TEAMMATE.match(head):
        entry.label = f"Message from {teammate[1]}"
    elif head.startswith(("<bash-std", "<local-command-std")):
        entry.label = f"Output of your command: {one_line(without_markup(head), _WIDTH)}"
    elif head.startswith(("<local-command-caveat>", "Caveat: The messages below")):
        entry.label = "Note that you ran a command"
    return entry


def _task_label(summary: str) -> str:
    if agent := _AGENT_SUMMARY.match(summary):
        return f"Subagent report: {one_line(agent[1], _WIDTH)}"
    if command := _COMMAND_SUMMARY.match(summary):
        return f"Background command: {one_line(command[1], _WIDTH)}"
    return f"Background task: {one_line(summary, _WIDTH)}" if summary else "Background task"


def _tag(name: str, words: str) -> str:
    found = re.search(f"<{name}>(.*?)</{name}>", words, re.S)
    return found[1].strip() if found else ""


def unwrapped(entry: Entry) -> str:
    words = entry.text
    if entry.kind == "summary":
        # The client wraps it in orders, which were for the agent of that moment.
        return _AFTER_A_SUMMARY.split(_BEFORE_A_SUMMARY.split(words, maxsplit=1)[-1])[0].strip()
    if entry.kind == "result":
        return _AFTER_A_RESULT.split(words, maxsplit=1)[0].removeprefix("<tool_use_error>")
    if "<task-notification>" in words[:_HEAD]:
        return f"{_tag('summary', words)}\n{_tag('result', words)}".strip()
    is_news = words.lstrip().startswith(("<teammate-message", "<bash-"))
    return without_markup(words) if is_news else ""
