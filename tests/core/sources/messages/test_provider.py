"""Which tokenizer counts a request that names none."""

import json

import pytest

import ctxdu
from ctxdu.fit import fit
from ctxdu.integrations.fitter import Fitter
from ctxdu.model.options import Options
from ctxdu.sources import load
from ctxdu.tokens import TOKENIZER_NAMES

ASK = {"role": "user", "content": "Go on"}
GO = "\n".join(f"\tif err := pool.Acquire{n}(ctx); err != nil {{ return err }}" for n in range(40))


def anthropic(id):
    call = {"type": "tool_use", "id": id, "name": "read", "input": {"path": f"{id}.go"}}
    result = {"type": "tool_result", "tool_use_id": id, "content": GO + id}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def chat(id):
    call = {"id": id, "type": "function", "function": {"name": "read", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": id, "content": GO + id}
    return [{"role": "assistant", "tool_calls": [call]}, result]


def responses(id):
    call = {"type": "function_call", "call_id": id, "name": "read", "arguments": "{}"}
    return [call, {"type": "function_call_output", "call_id": id, "output": GO + id}]


def words(id):
    return [{"role": "assistant", "content": GO + id}, ASK]


def history(turn, prefix="call_"):
    return [ASK, *(message for n in range(8) for message in turn(f"{prefix}{n}"))]


def size(messages, tokenizer):
    return ctxdu.fit_messages(messages, 10**9, tokenizer=tokenizer).tokens


@pytest.mark.parametrize(
    ("messages", "model", "tokenizer"),
    [
        (history(anthropic), None, "claude"),
        (history(anthropic), "our-deployment", "claude"),
        (history(anthropic), "gpt-5", "o200k_base"),
        (history(chat), None, "o200k_base"),
        (history(chat, "toolu_"), None, "claude"),
        (history(responses), None, "o200k_base"),
        (history(words), None, "conservative"),
        (history(words), "claude-3-haiku", "claude-legacy"),
    ],
)
def test_the_model_or_else_the_form_picks_it(messages, model, tokenizer, tmp_path):
    assert ctxdu.fit_messages(messages, 10**9, model=model).tokens == size(messages, tokenizer)

    path = tmp_path / "request.json"
    path.write_text(json.dumps({"model": model, "messages": messages}))
    context = load(path, Options())
    assert context.tokenizer.name == tokenizer
    assert fit(context).used == size(messages, tokenizer)
    assert model or not context.tokenizer.exact


def test_anthropic_messages_are_cut_to_claudes_count():
    budget = size(history(anthropic), "o200k_base")
    assert size(ctxdu.fit_messages(history(anthropic), budget).messages, "claude") <= budget


def test_plain_messages_fit_under_every_tokenizer():
    budget = size(history(words), "o200k_base")
    sent = ctxdu.fit_messages(history(words), budget).messages
    assert max(size(sent, name) for name in TOKENIZER_NAMES) <= budget


@pytest.mark.parametrize("turn", [anthropic, responses])
@pytest.mark.parametrize("model", [None, "our-deployment"])
def test_an_adapter_does_not_take_its_frameworks_form_for_the_providers(turn, model):
    budget = size(history(turn), "o200k_base")
    fitter = Fitter(budget=budget, tokenizer=None, trace=None)
    sent = fitter.fit(history(turn), system=None, tools=[], model=model, pin=None)
    assert max(size(sent, name) for name in TOKENIZER_NAMES) <= budget


def test_an_image_counts_the_most_where_the_provider_is_unknown():
    image = {"type": "image_url", "image_url": {"url": "photo.png"}}
    messages = [{"role": "user", "content": [image]}]
    assert ctxdu.fit_messages(messages, 10**9).tokens >= size(messages, "claude")
