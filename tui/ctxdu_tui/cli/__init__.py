"""The `ctxdu` command. Each subcommand is a module, imported only when it is run."""

from importlib import import_module
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_MODULES = (
    "inspect", "demo", "report", "check", "bundle", "compact", "trim", "recall", "count",
    "sessions", "spend", "probe", "setup",
)  # fmt: skip
_AGENT_HOOKS = ("statusline", "hook")
_SUBCOMMANDS = _MODULES + _AGENT_HOOKS
_DEFAULT = "inspect"
_OWN_FLAGS = ("--help", "-h", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _AGENT_HOOKS:
            from ctxdu_tui import agent_hooks

            return click.command(cmd_name)(getattr(agent_hooks, cmd_name))
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing_command = ctx.resilient_parsing and not args
        if not is_completing_command and (not args or args[0] not in _SUBCOMMANDS + _OWN_FLAGS):
            args = [_DEFAULT, *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[COMMAND] [SOURCE]",
)
@click.version_option(package_name="ctxdu", message="ctxdu %(version)s")
def cli() -> None:
    """du for an LLM agent's context: what fills it, what would go, and what to paste.

    With no COMMAND, opens the inspector. SOURCE is a context file, a request body or any text;
    a folder; or - for standard input. `ctxdu COMMAND --help` lists the options.

    \b
    Examples:
      ctxdu demo
      ctxdu ctxdu.yaml --verbosity minimal
      ctxdu bundle --paste --budget 2k --copy

    \b
    Exit status: 0 fine, 1 over budget, 2 bad input or usage.
    Completion:  eval "$(_CTXDU_COMPLETE=bash_source ctxdu)"   (also zsh_source, fish_source)
    """
