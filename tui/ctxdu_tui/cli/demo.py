"""`ctxdu demo`: opens the examples that ship with ctxdu."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.demo_home import made_up_home
from ctxdu.inspection.places import Destination
from ctxdu.model.options import Options
from ctxdu.sessions.rows import SessionQuery
from ctxdu_tui import terminal
from ctxdu_tui.cli import sessions, spend
from ctxdu_tui.cli.inspect import inspect, show_sessions

_FOLDER = Path(__file__).parents[1] / "demo"
_JUST_AFTER_THE_TRANSCRIPT = datetime(2026, 4, 14, 10, 30, tzinfo=UTC).timestamp()


def _example(title: str, path: str, options: Options | None = None) -> Destination:
    return Destination(
        title, "example", Inspection(Source(str(_FOLDER / path)), options or Options())
    )


EXAMPLES = {
    "orchestrator": _example("An orchestrator that is over budget", "release-planner/ctxdu.yaml"),
    "transcript": _example(
        "A Claude Code session in progress",
        "claude-code/session.jsonl",
        Options(now=_JUST_AFTER_THE_TRANSCRIPT),
    ),
    "trace": _example("An agent loop, pruned call by call", "agent-loop/trace.jsonl"),
    "project": _example(
        "What a project loads before the first prompt", "project", Options(user=False)
    ),
    "task": _example(
        "One task of a feature, with its code", "work-folder", Options(task="TASK-003")
    ),
}


@click.command("demo")
@click.argument(
    "example", type=click.Choice([*EXAMPLES, "sessions", "spend"]), default="orchestrator"
)
def command(example: str) -> None:
    """Open the inspector on an example that ships with ctxdu. Press o for the others.

    It runs in a made-up home folder, which is removed at the end with any trim that you try.
    """
    with made_up_home(_FOLDER / "sessions.zip") as home:
        examples = EXAMPLES | {"transcript": _transcript_in(home)}
        if example in examples:
            inspect(examples[example].inspection, list(examples.values()))
        elif terminal.is_interactive():
            show_sessions(SessionQuery(), list(examples.values()), on_spend=example == "spend")
        else:
            printer = spend.command if example == "spend" else sessions.command
            click.get_current_context().invoke(printer)


def _transcript_in(home: Path) -> Destination:
    """A copy to work on, beside which anything may be written."""
    example = EXAMPLES["transcript"]
    packaged = Path(example.inspection.source.name)
    copy = home / packaged.parent.name
    shutil.copytree(packaged.parent, copy, copy_function=shutil.copyfile)
    source = Source(str(copy / packaged.name))
    return replace(example, inspection=replace(example.inspection, source=source))
