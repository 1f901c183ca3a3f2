"""What `ctxdu hook` says before a compaction, and after one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxdu.clients import all_clients, client_named, client_names
from ctxdu.clients.claude_code.hooks import is_in_settings
from ctxdu.clients.hooking import HookEvent, Hooks, hook_event
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.plugin import just_trimmed, runs_plugin
from ctxdu.io.platforms import hook_command
from ctxdu.io.state import hook_note
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options

_QUICKLY = Options(history=True, rough=True)
_HOW_TO_RECALL = (
    "All that was said and done before the compaction can still be searched. When you need a "
    "detail that is no longer here, such as an error, a command's output or the user's exact "
    "words, run this in the shell, with a few words of it in place of WORDS:"
)


class Caller(NamedTuple):
    client: str | None
    is_plugin: bool
    program: Sequence[str]
    """The words with which the agent can run ctxdu."""


def hooks_of(client: str | None) -> Hooks:
    """None is the first client, whose settings have never named it."""
    named = client_named(client or client_names()[0])
    if hooks := named.hooks():
        return hooks
    able = ", ".join(one.name for one in all_clients() if one.hooks())
    raise CtxduError(f"ctxdu has no hook for {named.title}, only for {able}")


def answer_hook(given: object, caller: Caller, safe: Callable[[str], str]) -> str:
    """What to print for the JSON value that a hook is sent. `safe` makes text fit to leave."""
    event, hooks = hook_event(given), hooks_of(caller.client)
    if event.occasion == "end":
        runs_plugin(event.session).remove()
    if not (event.log and event.log.is_file()) or (caller.is_plugin and is_in_settings(event)):
        return ""

    trimmed = just_trimmed(event.session)
    output = ""
    if event.occasion == "before compaction":
        from ctxdu.compaction.command import instructions_beside
        from ctxdu.compaction.gate import Wishes, gate_for

        trimmed.remove()  # The client refused the trim, and summarises after all.
        preserve = gate_for(_fitted(event.log), Wishes()).preserve
        output = instructions_beside(event.instructions, preserve)
    elif event.occasion == "after compaction" and trimmed.exists():
        trimmed.remove()  # Nothing of the user's was lost, and each stub says how to recall it.
    elif event.occasion == "after compaction" or _is_first_since_compaction(event, event.log):
        output = _lost_work(event, event.log, hooks, caller.program, safe)
    return hooks.printed(event, safe(output)) if output else ""


def _is_first_since_compaction(event: HookEvent, log: Path) -> bool:
    """Whether this is the first prompt since one. It is true only once for each."""
    if event.occasion != "prompt":
        return False
    transcript = Source(str(log)).load(_QUICKLY).facts.transcript
    answered = hook_note("compactions", str(log))
    if not transcript or str(transcript.compactions) == (answered.read() or "0"):
        return False
    answered.write(str(transcript.compactions))
    return transcript.compactions > 0


def _fitted(log: Path) -> Fit:
    inspection = Inspection(Source(str(log)), _QUICKLY)
    context = inspection.load()
    if context.facts.transcript is None:
        raise CtxduError(f"{log} is not a transcript")
    inspection, _ = inspection.with_stored_pins(context)
    return inspection.fit(context)


def _lost_work(
    event: HookEvent, log: Path, hooks: Hooks, program: Sequence[str], safe: Callable[[str], str]
) -> str:
    from ctxdu.compaction.receipt import after_compaction

    command = hook_command(*program, "recall", "--in", log.absolute().as_posix(), "WORDS")
    ending = f"\n\n{_HOW_TO_RECALL}\n{command}\n"
    lost = after_compaction(
        _fitted(log),
        hooks.longest_output - hooks.length(safe(ending)),
        lambda text: hooks.length(safe(text)),
        is_logged=event.occasion == "prompt",
    )
    return (lost.rstrip() + ending).lstrip()
