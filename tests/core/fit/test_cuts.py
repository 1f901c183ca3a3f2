"""Which cuts `fit` makes, and the figures it gives for them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from ctxdu.fit import fit
from ctxdu.fit.scale import Scale
from ctxdu.model.context import Choices, Component, Ladder, Share, SummaryVerbosity, Waste
from ctxdu.model.facts import Facts
from support.contexts import LETTERS, context, drop, item, joined, shorten


def sizes(result):
    return {row.item.id: row.fitted for row in result.items()}


def reasons(result):
    return {row.item.id: row.reason for row in result.items() if row.reason}


def three_items(**more):
    return context(item("a", 10, drop(2)), item("b", 10, drop(1)), item("c", 10, drop(2)), **more)


def two_components(**more):
    first = Component("first", (item("a", 10, shorten(1, "a" * 10, 1)),), Share(tokens=6))
    second = Component("second", (item("b", 10, shorten(2, "b" * 10, 1)),), Share(tokens=8))
    return context(components=[first, second], **more)


@pytest.mark.parametrize(
    ("budget", "kept"), [(30, "abc"), (29, "ac"), (20, "ac"), (19, "c"), (10, "c"), (9, "")]
)
def test_the_lowest_rank_goes_first_and_among_equals_the_oldest(budget, kept):
    result = fit(three_items(budget=budget))
    assert result.text == "".join(letter * 10 for letter in kept)
    assert set(reasons(result)) == set("abc") - set(kept)


def test_the_last_cut_goes_only_as_far_as_it_must():
    source = context(item("a", 10, drop(1)), item("b", 50, shorten(2, "b" * 50, 5), drop(3)))
    result = fit(source, Choices(budget=37))
    assert sizes(result) == {"a": 0, "b": 37}
    assert reasons(result) == {"a": "dropped at 1", "b": "shortened at 2"}
    assert [row.action for row in result.items()] == ["drop", "shorten"]


def test_a_step_that_saves_nothing_is_not_taken():
    source = context(item("a", 10, shorten(1, "x" * 10, 10)), item("b", 10, drop(2)))
    assert fit(source, Choices(budget=10)).text == "a" * 10


def test_a_group_goes_together_unless_one_of_it_must_stay():
    call, answer = item("a", 10, drop(1), group="g"), item("b", 10, drop(9), group="g")
    other = item("c", 10, drop(2))
    assert fit(context(call, answer, other, budget=25)).text == "c" * 10
    pinned = fit(context(call, answer, other, budget=25), Choices(pins=frozenset("b")))
    protected = fit(context(call, replace(answer, protected=True), other, budget=25))
    assert sizes(pinned) == sizes(protected) == {"a": 10, "b": 10, "c": 0}


def test_pins_that_exceed_the_budget_are_a_shortfall():
    result = fit(three_items(budget=4), Choices(pins=frozenset("b")))
    assert (result.text, result.shortfall) == ("b" * 10, 6)
    assert [row.pinned for row in result.items()] == [False, True, False]


def test_dead_weight_and_the_users_drops_go_whatever_the_budget():
    source = context(item("a", 10, waste=Waste.READ_AGAIN), item("b", 10), item("c", 10))
    result = fit(source, Choices(drops=frozenset("b")))
    assert reasons(result) == {"a": "read again later", "b": "by your choice"}
    assert (result.used, result.requested, result.fitted) == (30, 30, 10)


def test_verbosity_comes_first_and_may_shorten_a_pin_but_not_drop_it():
    source = context(
        item("a", 10, ladder=lambda level, count: Ladder("aaa")),
        item("b", 10, ladder=lambda level, count: Ladder("")),
        item("c", 10, ladder=lambda level, count: Ladder("")),
        item("d", 10, ladder=lambda level, count: Ladder("d" * 11)),
    )
    result = fit(source, Choices(verbosity=SummaryVerbosity.MINIMAL, pins=frozenset("ab")))
    assert [row.requested for row in result.items()] == [3, 10, 0, 10]
    assert reasons(result) == {"a": "minimal verbosity", "c": "minimal verbosity"}


def test_each_component_is_cut_to_its_share():
    assert sizes(fit(two_components())) == {"a": 6, "b": 8}


def test_a_window_is_cut_only_to_limits_that_the_user_set():
    window = two_components(budget=15, is_window=True)
    assert sizes(fit(window)) == {"a": 10, "b": 10}
    assert sizes(fit(window, Choices(shares={"second": 7}))) == {"a": 10, "b": 7}
    assert sizes(fit(window, Choices(budget=15))) == {"a": 6, "b": 8}
    assert fit(three_items(is_window=True), Choices(budget=20)).fitted == 20


def test_a_join_between_components_is_charged_to_one_and_breaks_no_share():
    result = fit(two_components(assemble=lambda texts: "+".join(texts.values())))
    assert result.text == "aaaaa+bbbbbbb"
    assert result.fitted == 13
    assert all(component.fitted <= component.budget for component in result.components)
    frames = [row for row in result.items() if row.is_frame]
    assert sum(row.fitted for row in frames) == 1
    assert {row.basis for row in result.items()} == {"counted"}


def test_markers_go_last_and_only_if_that_is_enough():
    source = three_items(assemble=lambda texts: "".join(text or "~" for text in texts.values()))
    assert fit(source, Choices(budget=3)).text == "~~~"
    assert fit(source, Choices(budget=10, pins=frozenset("a"))).text == "a" * 10
    assert fit(source, Choices(budget=9, pins=frozenset("a"))).text == "a" * 10 + "~~"


def test_a_measured_item_shrinks_in_proportion_to_its_text():
    measured = replace(item("a", 10), size=205, basis="measured")
    source = context(measured, item("b", 5), frame=lambda renditions: 7)
    scale = Scale(source)
    assert [scale.item(measured, "a" * length) for length in (0, 3, 10, 12)] == [0, 61, 205, 205]
    rows = [(row.tokens, row.basis) for row in fit(source).items()]
    assert rows == [(205, "measured"), (5, "counted"), (7, "estimated")]


def test_an_inexact_tokenizer_gives_estimates_and_rows_still_add_up():
    rough = replace(LETTERS, exact=False)
    source = three_items(tokenizer=rough, assemble=lambda texts: joined(texts)[3:])
    assert [(row.tokens, row.basis) for row in fit(source).items()] == [(9, "estimated")] * 3


def test_a_ticked_remedy_takes_its_text_out_of_all_but_pinned_items():
    cuts = (("a", "aaa"), ("b", "b" * 10), ("c", "ccc"), ("d", "not in it"))
    finding = SimpleNamespace(id="f", code="said-twice", cuts=cuts)
    facts = Facts(review=SimpleNamespace(findings=[finding], revise=None))
    source = context(*(item(letter, 10) for letter in "abcd"), facts=facts)
    assert fit(source).fitted == 40
    result = fit(source, Choices(remedies=frozenset("f"), pins=frozenset("c")))
    assert sizes(result) == {"a": 7, "b": 0, "c": 10, "d": 10}
    assert reasons(result) == dict.fromkeys("ab", "remedy for said twice")


def test_a_partial_cut_that_misses_is_tried_again():
    def marked_if_cut(texts):
        return texts["a"] if len(texts["a"]) == 50 else texts["a"] + "~~"

    source = context(item("a", 50, shorten(1, "a" * 50, 1)), assemble=marked_if_cut, budget=30)
    assert fit(source).text == "a" * 28 + "~~"


def test_an_empty_component_has_no_size():
    source = context(components=[Component("full", (item("a", 1),)), Component("empty", ())])
    assert Scale(source).component(source.components[1], {"a": "a"}) == 0


def test_a_reason_names_the_share_that_forced_the_cut():
    assert reasons(fit(two_components())) == {
        "a": "shortened at 1; first is over its share of 6",
        "b": "shortened at 2; second is over its share of 8",
    }


def test_a_step_that_is_not_needed_is_never_worked_out():
    def unneeded(room):
        raise AssertionError("worked out")

    later = replace(shorten(2, "", 0), shorten=unneeded)
    assert fit(context(item("a", 10, drop(1)), item("b", 10, later), budget=10)).text == "b" * 10


@pytest.mark.parametrize("overhead", [-9, 0, 200])
def test_the_fewest_cuts_are_found_when_the_sum_of_the_items_misleads(overhead):
    def frame(texts):
        return overhead * sum(map(bool, texts.values()))

    source = context(*(item(chr(200 + n), 10, drop(n)) for n in range(90)), frame=frame)
    for kept in range(91):
        result = fit(source, Choices(budget=kept * (10 + overhead)))
        assert len(result.cuts) == 90 - kept


def test_an_earlier_fit_does_not_change_a_later_one():
    source = three_items(budget=15)
    fit(source, Choices(pins=frozenset("b"), drops=frozenset("c")))
    assert reasons(fit(source)) == reasons(fit(three_items(budget=15)))


def test_the_room_of_markers_that_cannot_stay_goes_to_the_text():
    def with_long_markers(renditions):
        return "".join(text or "." * 50 for text in renditions.values())

    items = item("a", 60, drop(0)), item("b", 40, shorten(1, "b" * 40, 2), protected=True)
    assert fit(context(*items, assemble=with_long_markers), Choices(budget=30)).text == "b" * 30
