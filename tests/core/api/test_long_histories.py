"""`fit_messages` does not do a long history's work again, and what it remembers never shows."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxdu
from ctxdu.api import checkpoints, replaying
from ctxdu.sources.messages import forms
from support import prose
from support.histories import FORMS, histories, seeded


def turn(number):
    call = {"type": "tool_use", "id": f"t{number}", "name": "look", "input": {"at": number}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": prose(8, f"N{number}")}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def conversation(turns, asked="Look around"):
    return [{"role": "user", "content": asked}, *(m for n in range(turns) for m in turn(n))]


def fitted(history, budget):
    return ctxdu.fit_messages(history, budget, tokenizer="chars")


def fitted_afresh(history, budget):
    checkpoints.forget()
    return fitted(history, budget)


def calls_of(monkeypatch, module, name):
    calls = []
    function = getattr(module, name)

    def noted(*arguments):
        calls.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(module, name, noted)
    return calls


@pytest.mark.parametrize("budget", [4000, 1_000_000])
def test_a_turn_without_a_cut_reads_only_its_own_messages(budget, monkeypatch):
    history = conversation(60)
    fitted(history, budget)
    read = calls_of(monkeypatch, forms, "_read_message")
    counts = []
    for number in range(60, 70):
        read.clear()
        history += turn(number)
        fitted(copy.deepcopy(history), budget)
        counts.append(len(read))
    assert counts.count(2) >= 7


def test_one_long_history_does_not_cost_another_its_cuts(monkeypatch):
    other = conversation(20, "Another agent")
    fitted(other, 300)
    cuts = calls_of(monkeypatch, replaying, "cut_deeply")
    fitted(conversation(200), 300)
    assert len(cuts) > 64
    cuts.clear()
    fitted(other, 300)
    assert not cuts


def test_a_clock_in_the_system_prompt_causes_no_replay(monkeypatch):
    history = conversation(20)
    ctxdu.fit_messages(history, 600, system="It is 10:41.", tokenizer="chars")
    cuts = calls_of(monkeypatch, replaying, "cut_deeply")
    ctxdu.fit_messages(history, 600, system="It is 10:42.", tokenizer="chars")
    assert not cuts
    assert ctxdu.fit_messages(history, 600, system="Go. " * 300, tokenizer="chars").tokens <= 600


@pytest.mark.parametrize("form", FORMS)
@settings(seeded, max_examples=6)
@given(data=st.data(), budget=st.sampled_from([700, 4000, 100_000]), stride=st.integers(1, 3))
def test_a_result_is_the_same_as_with_nothing_remembered(form, data, budget, stride):
    history = data.draw(histories(form))
    starts = [history[:n] for n in range(1, len(history) + 1, stride)]
    results = [fitted(start, budget) for start in starts]
    assert results == [fitted_afresh(start, budget) for start in starts]


@pytest.mark.parametrize(
    "block",
    [{"type": "compaction", "content": "So far"}, {"type": "redacted_thinking", "data": "x"}],
)
def test_a_new_block_bears_on_the_whole_result(block):
    history = [*conversation(3), {"role": "assistant", "content": [block]}, *conversation(0)]
    fitted(history, 100_000)
    history += [{"role": "assistant", "content": [block, block]}, *conversation(0)]
    assert fitted(history, 100_000) == fitted_afresh(history, 100_000)


class Reply:
    """As an SDK gives it, with no equality of its own."""

    def __init__(self, text):
        self.text = text

    def model_dump(self, **options):
        return {"role": "assistant", "content": self.text}


@pytest.mark.parametrize("budget", [1500, 100_000])
def test_a_message_that_is_changed_in_place_is_read_again(budget):
    history = [*conversation(0), Reply("Yes"), *conversation(30)]
    fitted(history, budget)
    history[1].text = prose(30)
    assert fitted(history, budget) == fitted_afresh(history, budget)
    history[4]["content"][0]["content"] = prose(50)
    assert fitted(history, budget) == fitted_afresh(history, budget)
