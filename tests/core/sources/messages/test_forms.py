"""What holds of every form of message, on generated histories."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxdu.fit import fit
from ctxdu.model.context import Choices, SummaryVerbosity
from ctxdu.sources.messages.pruning import context_of
from ctxdu.sources.messages.request import ModelRequest
from ctxdu.tokens import tokenizer_named
from support.histories import FORMS, histories, seeded
from support.validity import assert_valid

pytestmark = pytest.mark.parametrize("form", FORMS)


def read(body):
    return ModelRequest(body, "request", tokenizer_named("o200k_base"))


def whole_size(request):
    return request.fixed_size + sum(request.message_sizes())


def counted(request, renditions):
    total = request.frame(renditions)
    for piece in request.pieces:
        text = renditions[piece.id]
        total += request.size_of(piece) if text == piece.text else request.tokenizer.count(text)
    return total


@seeded
@given(data=st.data())
def test_any_cut_is_valid_and_as_large_as_it_was_counted(form, data):
    messages = data.draw(histories(form))
    original = copy.deepcopy(messages)
    request = read(messages)
    groups = sorted({piece.group for piece in request.pieces if not piece.protected})
    dropped = [group for group in groups if data.draw(st.booleans())]
    renditions = {}
    for piece in request.pieces:
        renditions[piece.id] = "" if piece.group in dropped else piece.text
        if renditions[piece.id] and piece.can_shorten and data.draw(st.integers(0, 3)) == 3:
            renditions[piece.id] = '{ "cut" : "here" }'
    rebuilt = request.rebuilt(renditions)
    assert_valid(rebuilt, original)
    assert whole_size(read(rebuilt)) == counted(request, renditions)
    assert messages == original


@seeded
@given(data=st.data())
def test_uncut_messages_come_back_as_the_same_objects(form, data):
    messages = data.draw(histories(form))
    request = read(messages)
    whole = {piece.id: piece.text for piece in request.pieces}
    assert list(map(id, request.rebuilt(whole))) == list(map(id, messages))
    assert len(request.message_sizes()) == len(messages)
    assert whole_size(request) == counted(request, whole)


@seeded
@given(data=st.data())
def test_there_is_a_valid_call_point_before_each_turn_and_at_the_end(form, data):
    messages = data.draw(histories(form))
    request = read(messages)
    points = request.call_points()
    steps = {piece.group for piece in request.pieces if piece.group and not piece.is_signed}
    assert (len(points), points[-1]) == (len(steps), len(messages))
    for point in points:
        assert_valid(messages[:point])
        assert read(messages[:point]).message_sizes() == request.message_sizes()[:point]


@seeded
@given(data=st.data())
def test_a_bundle_is_valid_under_any_budget_verbosity_and_drops(form, data):
    messages = data.draw(histories(form, most=6))
    context = context_of(read(messages))
    ids = [item.id for item in context.items()]
    choices = Choices(
        budget=data.draw(st.none() | st.integers(1, 3000)),
        verbosity=data.draw(st.none() | st.sampled_from(SummaryVerbosity)),
        drops=data.draw(st.frozensets(st.sampled_from(ids), max_size=2)),
    )
    result = fit(context, choices)
    bundle = json.loads(context.assemble(result.renditions))
    assert_valid(bundle, messages)
    assert whole_size(read(bundle)) == result.fitted
