"""What every command on a source shares: its options, and loading and fitting with them."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ctxdu.clients import client_names
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.inspection import Inspection, Source
from ctxdu.model.amounts import parse_amount
from ctxdu.model.context import FULL, VERBOSITY_NAMES, Choices, Tokenizer, level_named
from ctxdu.model.fitted import Fit
from ctxdu.model.options import CLIPBOARD, EVERY_CLIENT, OPTION_FLAGS, STDIN, Options
from ctxdu.model.text import normal_key
from ctxdu.outputs.masking import set_masking
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named
from ctxdu_tui import terminal

Handler = Callable[..., Any]


def share(text: str) -> tuple[str, int]:
    name, equals, tokens = text.partition("=")
    if not equals:
        raise ValueError(f"expected NAME=N, such as plan=600, not {text!r}")
    return normal_key(name), parse_amount(tokens)


def _choice(names: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


_TOKENIZER_OPTIONS = (
    click.option("--tokenizer", type=_choice(TOKENIZER_NAMES), help="How to count."),
    click.option("--model", metavar="NAME", help="Pick the tokenizer by a model's name."),
)
_FORMAT_OPTIONS = (
    click.option("--json", "as_json", is_flag=True, help="Print JSON, with every item."),
    click.option("--markdown", is_flag=True, help="Print a Markdown table."),
)
_SOURCE_OPTIONS = (
    click.argument("source", required=False, type=click.Path(allow_dash=True, readable=False)),
    click.option("--paste", is_flag=True, help="Take the source from the clipboard."),
    click.option("--budget", type=parse_amount, metavar="N", help="Total tokens, as 8000 or 8k."),
    click.option(
        "--share", "shares", type=share, multiple=True, metavar="NAME=N", help="Cap one component."
    ),
    click.option("--verbosity", type=_choice(VERBOSITY_NAMES), help="The most detail for an item."),
    click.option(
        "--pin", "pins", multiple=True, metavar="ID", help="Never prune this item (id or label)."
    ),
    click.option("--drop", "drops", multiple=True, metavar="ID", help="Leave this item out."),
    click.option(
        "--apply",
        "applied",
        multiple=True,
        metavar="ID",
        help="Preview a remedy: a finding, a code, or all.",
    ),
    *_TOKENIZER_OPTIONS,
    click.option("--task", metavar="ID", help="One task of a work folder."),
    click.option("--role", metavar="NAME", help="implementer, verifier or orchestrator."),
    click.option(
        "--progress-history",
        type=click.IntRange(min=0),
        metavar="N",
        help="Recent log entries to summarise.",
    ),
    click.option(
        "--prune-completed",
        type=bool,
        metavar="BOOL",
        help="false keeps the titles of completed tasks.",
    ),
    click.option("--no-redact", is_flag=True, help="Do not mask keys and tokens."),
    click.option(
        "--window", type=parse_amount, metavar="N", help="The size of the model's window."
    ),
    click.option("--at", type=int, metavar="N", help="A transcript or trace as it was at call N."),
    click.option("--session", metavar="ID", help="Which conversation, in a file of several."),
)


def _with_options(options: tuple[Callable[[Handler], Handler], ...], command: Handler) -> Handler:
    for option in reversed(options):
        command = option(command)
    return command


def takes_tokenizer(command: Handler) -> Handler:
    return _with_options(_TOKENIZER_OPTIONS, command)


def takes_source(
    *, history: bool = False, folder_by_default: bool = False, every_client: bool = False
) -> Callable[[Handler], Handler]:
    """Gives the command an `Inspection` in place of the shared options."""
    clients = (*client_names(), EVERY_CLIENT) if every_client else client_names()
    client = click.option(
        "--client", type=_choice(clients), help="Whose transcript or loading rules."
    )

    def decorate(command: Handler) -> Handler:
        @wraps(command)
        def run(**given: Any) -> Any:
            choices = _take_choices(given)
            # A pin may name an item from before a compaction, which only the history holds.
            options = _take_options(given, history=history or bool(choices.pins))
            set_masking(on=options.redact)
            click.get_current_context().find_root().call_on_close(lambda: set_masking(on=True))
            source = _named_source(given.pop("source"), given.pop("paste"))
            if source is None and (folder_by_default or options.task or options.role):
                source = Source(".")
            if source is None:
                return command(_default_inspection(options, choices), **given)
            return command(Inspection(source, options, choices), **given)

        return _with_options((*_SOURCE_OPTIONS, client), run)

    return decorate


def _take_choices(given: dict[str, Any]) -> Choices:
    verbosity = given.pop("verbosity")
    return Choices(
        verbosity=(level_named(verbosity) or FULL) if verbosity else None,
        budget=given.pop("budget"),
        shares=dict(given.pop("shares")),
        pins=frozenset(given.pop("pins")),
        remedies=frozenset(given.pop("applied")),
        drops=frozenset(given.pop("drops")),
    )


def _take_options(given: dict[str, Any], *, history: bool) -> Options:
    return Options(
        tokenizer=chosen_tokenizer(given.pop("tokenizer"), given.pop("model")),
        history=history,
        redact=not given.pop("no_redact"),
        **{name: given.pop(name) for name in OPTION_FLAGS},
    )


def _default_inspection(options: Options, choices: Choices) -> Inspection:
    inspection = Inspection.of_folder(Path(), options, choices)
    hint = " (give - to read standard input)" if terminal.has_piped_input() else ""
    afterwards(f"Reading {inspection.source.name}{hint}")
    return inspection


def _named_source(name: str | None, paste: bool) -> Source | None:
    if paste and name:
        raise click.UsageError("give a SOURCE or --paste, not both")
    if paste:
        from ctxdu_tui import clipboard

        return Source(CLIPBOARD, clipboard.paste())
    if name == "-":
        return Source(STDIN, terminal.read_input())
    return Source(name) if name else None


def chosen_tokenizer(tokenizer: str | None, model: str | None) -> Tokenizer | None:
    if tokenizer or not model:
        return tokenizer_named(tokenizer) if tokenizer else None
    chosen = tokenizer_for_model(model)
    if chosen != tokenizer_named(chosen.name):
        terminal.warn(f"no tokenizer is known for {model}; estimating with {chosen.name}")
    return chosen


def fitted(inspection: Inspection, *, stored_pins: bool = True, for_bundle: bool = False) -> Fit:
    """Its warnings go to standard error when the command ends."""
    context = inspection.load(stored_pins=stored_pins)
    inspection = inspection.resolved(context)
    problem = ""
    if stored_pins:
        inspection, problem = inspection.with_stored_pins(context)

    result = inspection.fit(context)
    warnings = result.warnings
    if for_bundle:
        result = inspection.bundle(result)
        warnings = result.warnings
        if context.is_handed_off:
            warnings = context.warnings + warnings
    for warning in filter(None, (*warnings, problem)):
        afterwards(f"warning: {warning}")
    return result


def afterwards(note: str) -> None:
    """Notes come last, where they are seen, and so that the gate can open with its usage line."""
    click.get_current_context().call_on_close(lambda: terminal.note_line(note))


def takes_format(command: Handler) -> Handler:
    return _with_options(_FORMAT_OPTIONS, command)
