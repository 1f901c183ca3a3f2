from pathlib import Path

import click

from ctxdu.sources import Source
from ctxdu_tui.commands.inspect import inspect
from ctxdu_tui.inspection import Inspection

EXAMPLES = Path(__file__).parents[1] / "demo"


@click.command("demo")
def command() -> None:
    """Open the inspector on an example that ships with ctxdu."""
    inspect(Inspection(Source(str(EXAMPLES / "release-planner" / "ctxdu.yaml"))))
