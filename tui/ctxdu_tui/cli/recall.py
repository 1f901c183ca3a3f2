"""`ctxdu recall`: searches what was said and done, or prints one item whole."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import click

from ctxdu.clients import client_names
from ctxdu.compaction.logged_items import LogWalk
from ctxdu.compaction.recall import best_matches, items_of_every_log
from ctxdu.inspection.recalling import item_with_id, log_at, remember_if_possible
from ctxdu.model.amounts import parse_amount
from ctxdu.model.context import Tokenizer
from ctxdu.model.facts import Link
from ctxdu.model.recalled import Recalled
from ctxdu.outputs import recall as output
from ctxdu.outputs.masking import outgoing, set_masking
from ctxdu.text.phrases import Query
from ctxdu.tokens import tokenizer_named
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import afterwards, chosen_tokenizer, takes_tokenizer
from ctxdu_tui.safe_text import inert, safe, safe_line

# Chosen: about a dozen matches; and the largest result that a client lets into its window.
_SEARCH_BUDGET = 2_000
_ITEM_BUDGET = 25_000
_MOST_WARNINGS = 3
# The caller's model is not known. The older vocabularies would add half a second.
_USUAL_TOKENIZERS = ("claude", "o200k_base")


@dataclass(frozen=True, kw_only=True)
class _PageWriter:
    """The budget is for the very characters that are printed."""

    budget: int
    tokenizers: tuple[Tokenizer, ...]
    as_json: bool
    as_text: Callable[[output.RecallPage], str]

    def written(self, page: output.RecallPage) -> str:
        if self.as_json:
            return outgoing(inert(json.dumps(output.recall_json(page)))) + "\n"
        return outgoing(self.as_text(page))

    def fits(self, page: output.RecallPage) -> bool:
        text = self.written(page)
        # No token is shorter than a byte, so a short text needs no vocabulary.
        is_short = len(text.encode(errors="replace")) <= self.budget // 2
        return is_short or all(one.count(text) <= self.budget for one in self.tokenizers)


@click.command("recall")
@click.argument("words", nargs=-1)
@click.option(
    "--in",
    "source",
    type=click.Path(allow_dash=True, readable=False),
    metavar="SOURCE",
    help="A transcript, or a folder for its newest. By default this folder.",
)
@click.option("--all", "everywhere", is_flag=True, help="Search every session of every agent.")
@click.option("--id", metavar="ID", help="Print one item whole: a stub's, match's or report's id.")
@click.option(
    "--from",
    "start",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="With --id, skip the first N characters.",
)
@click.option(
    "--budget",
    type=parse_amount,
    metavar="N",
    help="The most tokens to print: 2k, or 25k for --id.",
)
@takes_tokenizer
@click.option("--client", type=click.Choice(client_names()), help="Whose newest transcript.")
@click.option("--session", metavar="ID", help="Which conversation, in a file of several.")
@click.option("--no-redact", is_flag=True, help="Do not mask keys and tokens.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    *,
    words: tuple[str, ...],
    source: str | None,
    everywhere: bool,
    id: str | None,
    start: int,
    budget: int | None,
    tokenizer: str | None,
    model: str | None,
    client: str | None,
    session: str | None,
    no_redact: bool,
    as_json: bool,
) -> None:
    """Search what was said and done, also before a compaction or a trim.

    The exact phrase comes first, then items with all or most of the words, the newest first.
    """
    query = Query(" ".join(words))
    if bool(query.words) == bool(id):
        raise click.UsageError("give either WORDS to search for, or --id")
    if everywhere and (source or session or client):
        raise click.UsageError(
            "--all searches every session; leave out --in, --session and --client"
        )
    if start and not id:
        raise click.UsageError("--from goes with --id")
    set_masking(on=not no_redact)
    click.get_current_context().find_root().call_on_close(lambda: set_masking(on=True))
    chosen = chosen_tokenizer(tokenizer, model)
    writer = _PageWriter(
        budget=(_ITEM_BUDGET if id else _SEARCH_BUDGET) if budget is None else budget,
        tokenizers=(chosen,) if chosen else tuple(map(tokenizer_named, _USUAL_TOKENIZERS)),
        as_json=as_json,
        as_text=output.item_text,
    )
    if id:
        item = item_with_id(id, source, session, client).recalled(outgoing)
        _print_item(item, start, writer, flags=["--no-redact"] * no_redact + ["--json"] * as_json)
        return
    log = None if everywhere else log_at(source, session, client)
    if log and source is None:
        afterwards(f"Reading {log.path}")
    _print_matches(query, log, writer)


def _print_item(item: Recalled, start: int, writer: _PageWriter, flags: list[str]) -> None:
    remember_if_possible([item.log])
    again = ["ctxdu", "recall", "--id", item.reference, *flags, "--budget", str(writer.budget)]
    page = output.page_of_item(item, start, writer.budget, writer.fits, shlex.join(again))
    terminal.emit(writer.written(page))


def _print_matches(query: Query, log: Link | None, writer: _PageWriter) -> None:
    walk = LogWalk()
    items = walk.items(log) if log else items_of_every_log(query, walk.problems)
    matches = best_matches(items, query, outgoing)
    as_text = partial(output.matches_text, searched=log.path if log else None)
    writer = replace(writer, as_text=lambda page: inert(safe(as_text(page))))
    excerpts = (
        replace(match, label=safe_line(match.label), text=query.excerpt(match.text))
        for match in matches
    )
    page = output.page_of_matches(excerpts, writer.fits)
    remember_if_possible(match.log for match in page.matches)
    terminal.emit(writer.written(page))
    if not page.matches:
        afterwards("Nothing matches." + (" --all searches every session." if log else ""))
    for problem in walk.problems[:_MOST_WARNINGS]:
        afterwards(f"warning: {problem}")
    if unnamed := walk.problems[_MOST_WARNINGS:]:
        afterwards(f"warning: {len(unnamed)} more could not be searched")
