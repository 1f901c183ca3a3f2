"""Decides what a request can spare, and in which order."""

import json
from functools import partial

from ctxdu.model import Component, Context, Renditions
from ctxdu.sources.messages.collector import COMPONENTS
from ctxdu.sources.messages.pruning.ladders import piece_item
from ctxdu.sources.messages.request import ModelRequest


def context_of(request: ModelRequest) -> Context:
    newest = request.pieces[-1].group if request.pieces else None
    components = []
    for name in COMPONENTS:
        pieces = [piece for piece in request.pieces if piece.component == name]
        items = tuple(piece_item(piece, is_newest=piece.group == newest) for piece in pieces)
        components.append(Component(name, items, needs_a_share_to_cut=name == "tools"))
    return Context(
        kind="request",
        name=request.name,
        components=tuple(components),
        tokenizer=request.tokenizer,
        assemble=partial(_as_json, request),
        frame=request.frame,
        warnings=request.warnings,
        unsized=request.unsized,
    )


def _as_json(request: ModelRequest, renditions: Renditions) -> str:
    dumped = json.dumps(request.rebuilt(renditions), ensure_ascii=False, indent=2, default=str)
    # A lone surrogate can only be written as a JSON escape.
    return dumped.encode("utf-8", "backslashreplace").decode() + "\n"
