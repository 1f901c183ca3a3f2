from ctxdu.fit import fit
from ctxdu.model.context import Choices
from ctxdu.sources import load
from support import prose, write


def test_fitting_again_gives_what_a_fresh_load_would():
    results = {f"step-{n}": prose(8, f"Part {n}") for n in range(12)}
    path = write("context.json", {"budget": 400, "working_memory": results})
    reused = load(path)
    for choices in (
        Choices(pins=frozenset({"working_memory/step-1"})),
        Choices(),
        Choices(drops=frozenset({"working_memory/step-11"})),
        Choices(pins=frozenset({"working_memory/step-2"}), budget=300),
    ):
        text = fit(reused, choices).text
        assert text == fit(load(path), choices).text
        for pin in choices.pins:
            assert results[pin.partition("/")[2]] in text
