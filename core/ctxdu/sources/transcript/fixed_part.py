"""Splits the fixed part of every prompt as far as there is evidence. The items sum to it."""

from ctxdu.clients.events import Entry
from ctxdu.clients.protocol import FixedPartEvidence, FixedPiece
from ctxdu.model.amounts import within
from ctxdu.model.context import Item
from ctxdu.pruning.ids import Ids
from ctxdu.sources.transcript.gauge import Gauge
from ctxdu.sources.transcript.ledger import Ledger


def fixed_items(ledger: Ledger, evidence: FixedPartEvidence) -> list[Item]:
    if not ledger.fixed:
        return []
    wanted = [size_of(piece, ledger.gauge) for piece in evidence.pieces]
    sizes = within(ledger.fixed, wanted)
    ids = Ids("system")
    items = [
        _item(ids.next(piece.name), piece, size, is_scaled=sizes != wanted)
        for piece, size in zip(evidence.pieces, sizes, strict=True)
        if size
    ]
    rest = Item(
        id="system/fixed",
        label=evidence.rest_label,
        text="(What the first call held beyond all that ctxdu can name.)",
        protected=True,
        size=ledger.fixed - sum(sizes),
        basis="measured" if ledger.fixed_is_measured and not items else "estimated",
        role="system",
        remedy=evidence.rest_remedy,
    )
    return [rest, *items]


def size_of(piece: FixedPiece, gauge: Gauge) -> int:
    if piece.tokens is not None:
        return piece.tokens
    return gauge.weight(Entry(id=piece.name, kind="system", text=piece.text))


def _item(id: str, piece: FixedPiece, size: int, *, is_scaled: bool) -> Item:
    return Item(
        id=id,
        label=piece.label,
        text=piece.text or "(The client stated its size. The log does not hold its text.)",
        origin=str(piece.path or ""),
        protected=True,
        size=size,
        basis="estimated",
        note=f"{piece.evidence}, scaled down to fit" if is_scaled else piece.evidence,
        role="system",
        remedy=piece.remedy,
        facets={"server": piece.server} if piece.server else {},
    )
