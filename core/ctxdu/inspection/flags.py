"""The user's choices as a command line, so that whatever is done on screen can be scripted."""

import shlex
from collections.abc import Iterator

from ctxdu.model import FULL, Choices, Context
from ctxdu.model.options import CLIPBOARD, OPTION_FLAGS, STDIN, Options
from ctxdu.sources import Source


def command_line(source: Source, options: Options, choices: Choices, context: Context) -> str:
    words = ["ctxdu", "bundle", _source_argument(source)]
    for flag, value in (*_option_flags(options), *_choice_flags(choices, context)):
        if value is not None:
            words += [f"--{flag.replace('_', '-')}", str(value)]
    if not options.redact:
        words.append("--no-redact")
    return shlex.join(words)


def _source_argument(source: Source) -> str:
    if source.path is None:
        return {STDIN: "-", CLIPBOARD: "--paste"}[source.name]
    return f"./{source.name}" if source.name.startswith("-") else source.name


def _option_flags(options: Options) -> Iterator[tuple[str, object]]:
    if options.tokenizer:
        yield "tokenizer", options.tokenizer.name
    for name in OPTION_FLAGS:
        yield name, getattr(options, name)


def _choice_flags(choices: Choices, context: Context) -> Iterator[tuple[str, object]]:
    yield "budget", choices.budget
    if choices.verbosity:
        level = choices.level(context)
        yield "verbosity", level.value if level else FULL
    for name, tokens in choices.shares.items():
        yield "share", f"{name}={tokens}"

    # A stored pin may name an item that is no longer there, and the flag would refuse it.
    present = {item.id for item in (*context.items(), *context.earlier())}
    for id in sorted(choices.pins & present):
        yield "pin", id
    for finding in context.facts.findings:
        if finding.id in choices.remedies:
            yield "apply", finding.id
    for id in sorted(choices.drops & present):
        yield "drop", id
