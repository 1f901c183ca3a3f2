"""A context many times its budget: most items are dropped without being shortened first."""

import pytest

from ctxdu.fit import fit
from ctxdu.model.context import Choices, Step
from ctxdu.sources import load
from support import prose, write
from support.contexts import context, drop, item


def test_only_items_that_could_stay_are_shortened():
    shortened = set()

    def halving(letter):
        def shorten(room):
            shortened.add(letter)
            return letter * max(room, 50)

        return Step((0,), "halved", shorten)

    letters = [chr(0x100 + number) for number in range(200)]
    items = [item(letter, 100, halving(letter), drop(1 + at)) for at, letter in enumerate(letters)]
    result = fit(context(*items), Choices(budget=100))
    assert result.text == letters[-2] * 50 + letters[-1] * 50
    assert shortened <= set(letters[-10:])


def _results():
    results = {f"step-{n}": prose(3 + n % 9, f"Part {n}") for n in range(300)}
    return write("context.json", {"working_memory": results})


def _request():
    messages = [{"role": "user", "content": "Read them all"}]
    for n in range(200):
        call = {"type": "tool_use", "id": f"t{n}", "name": "read", "input": {"path": f"{n}.md"}}
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": prose(9, f"Part {n}")}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]
    return write("request.json", {"messages": messages})


@pytest.mark.parametrize("source", [_results, _request])
@pytest.mark.parametrize("budget", [0, 150, 600])
def test_the_result_is_that_of_taking_every_step(source, budget, monkeypatch):
    loaded = load(source())
    choices = Choices(budget=budget, pins=frozenset({list(loaded.items())[40].id}))
    quick = fit(loaded, choices)
    monkeypatch.setattr("ctxdu.fit.draft.doomed", lambda *_: ())
    slow = fit(loaded, choices)
    assert (quick.text, quick.components) == (slow.text, slow.components)
