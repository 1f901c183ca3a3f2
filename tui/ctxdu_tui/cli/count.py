"""`ctxdu count`: counts tokens."""

from pathlib import Path

import click

from ctxdu.io import files
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import chosen_tokenizer, takes_tokenizer


@click.command("count")
@click.argument("names", metavar="[FILE]...", nargs=-1, type=click.Path(readable=False))
@click.option("--paste", is_flag=True, help="Count the clipboard.")
@takes_tokenizer
def command(names: tuple[str, ...], paste: bool, tokenizer: str | None, model: str | None) -> None:
    """Print the number of tokens in files or standard input.

    One input gives a bare number. Several give a line each and a total, as wc does.
    """
    counter = chosen_tokenizer(tokenizer, model) or tokenizer_named(DEFAULT_TOKENIZER)
    if not names and not paste:
        names = ("-",)
    counts = [(counter.count(_text_of(name)), name) for name in names]
    if paste:
        from ctxdu_tui import clipboard

        counts.append((counter.count(clipboard.paste()), "clipboard"))
    if len(counts) == 1:
        terminal.emit(f"{counts[0][0]}\n")
    else:
        counts.append((sum(tokens for tokens, _ in counts), "total"))
        width = len(str(counts[-1][0]))
        terminal.emit("".join(f"{tokens:>{width}} {name}\n" for tokens, name in counts))
    if not counter.exact:
        terminal.note(f"This is an estimate ({counter.name}).")


def _text_of(name: str) -> str:
    return terminal.read_input() if name == "-" else files.read_text(Path(name))
