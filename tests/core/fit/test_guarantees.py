"""The six guarantees of `fit`, over generated contexts."""

import json
import re
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ctxdu.fit import fit
from ctxdu.model.context import Choices, SummaryVerbosity
from ctxdu.model.options import Options
from ctxdu.outputs.json_report import report_data
from ctxdu.pruning.memory import ratings_of
from ctxdu.pruning.results import step_result
from ctxdu.sources import Source, context_file
from ctxdu.text.markdown import open_fence
from support import assert_adds_up, prose, recount

words = st.sampled_from(
    [
        "alpha",
        "must",
        "x" * 90,
        "日本語の文。",
        "9f8a-77c1",
        "[/bold]",
        "<|endoftext|>",
        "🎉",
        "end.",
    ]
)
sentence = st.lists(words, min_size=1, max_size=25).map(" ".join)
block = st.one_of(
    sentence,
    st.integers(1, 60).map(prose),
    sentence.map("## {}".format),
    st.lists(sentence, min_size=1, max_size=4).map(lambda lines: "- " + "\n- ".join(lines)),
    st.lists(sentence, min_size=1, max_size=9).map(
        lambda lines: "```\n" + "\n".join(lines) + "\n```"
    ),
)
document = st.lists(block, min_size=1, max_size=8).map("\n\n".join)
value = st.recursive(
    st.none() | st.integers() | sentence | st.integers(1, 60).map(prose),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(words, inner, max_size=5),
    max_leaves=15,
)
step = st.fixed_dictionaries(
    {"title": sentence, "status": st.sampled_from(["done", "open", "in_progress"]), "why": sentence}
)
result = st.fixed_dictionaries(
    {"skill_id": st.sampled_from("abc"), "success": st.booleans(), "result": value | document}
)
orchestrator = st.fixed_dictionaries(
    {
        "skill_index": st.dictionaries(
            st.integers(0, 99).map("skill-{}".format), sentence, max_size=30
        ),
        "plan": st.lists(step, max_size=10),
        "working_memory": st.lists(result, max_size=6),
        "budgets": st.dictionaries(
            st.sampled_from(context_file.ORCHESTRATOR_KEYS), st.integers(0, 900)
        ),
    }
)
subagent = st.fixed_dictionaries(
    {
        "task": document,
        "skill": document.map(lambda text: {"text": text}),
        "input": st.dictionaries(words, value, max_size=4),
    }
)


def context_from(data, tokenizer="o200k_base"):
    return context_file.read({**data, "tokenizer": tokenizer}, "test", Path(), Options())


tokenizers = st.sampled_from(["o200k_base", "chars", "conservative", "claude"])
texts = document.map(lambda text: Source("test", text).load())
contexts = st.builds(context_from, orchestrator | subagent, tokenizers) | texts
choices = st.builds(
    Choices, verbosity=st.none() | st.sampled_from(SummaryVerbosity), budget=st.integers(0, 1500)
)


@settings(max_examples=200)
@given(contexts, choices)
def test_the_whole_text_and_every_share_are_within_budget(context, chosen):
    fitted = fit(context, chosen)
    assert context.tokenizer.count(fitted.text) == fitted.fitted <= chosen.budget
    assert all(c.budget is None or c.fitted <= c.budget for c in fitted.components)
    assert sum(component.budget or 0 for component in fitted.components) <= chosen.budget
    assert_adds_up(report_data(fitted))
    if context.tokenizer.name == "o200k_base":
        assert recount(fitted.text) == fitted.fitted


@given(contexts, choices, st.randoms())
def test_pins_survive_and_are_the_only_way_to_be_over(context, chosen, random):
    pins = frozenset(item.id for item in context.items() if random.random() < 0.3)
    fitted = fit(context, replace(chosen, pins=pins))
    roomy = fit(context, replace(chosen, pins=pins, budget=10**6))
    assert all(fitted.renditions[id] == roomy.renditions[id] != "" for id in pins)
    if fitted.shortfall:
        assert {id for id, text in fitted.renditions.items() if text} == pins
        assert f"{fitted.fitted - chosen.budget:,} tokens over" in fitted.warnings[-1]


@given(orchestrator, st.integers(0, 1500))
def test_the_default_order_of_cuts(data, budget):
    fitted = fit(context_from(data), Choices(budget=budget))
    skills, plan, memory = ([r for r in c.items if not r.is_frame] for c in fitted.components)
    if dropped := sum(row.action == "drop" for row in skills):
        assert not any(":" in row.text for row in skills)
        bare_marker = recount(f"## Available Skills\n… and {len(skills)} more\n")
        has_no_room = bare_marker > fitted.components[0].budget
        assert has_no_room or dropped == len(skills) or f"and {dropped} more\n" in fitted.text
    verdicts = ratings_of(list(map(step_result, data["working_memory"])))
    older = [(verdict.worth, row) for verdict, row in zip(verdicts, memory[:-1], strict=False)]
    by_worth = [row for _, row in sorted(older, key=lambda pair: pair[0])]
    gone = [row.action == "drop" for row in [*by_worth, *memory[-1:]]]
    assert gone == sorted(gone, reverse=True)
    thinned = {worth for worth, row in older if row.action == "drop"}
    assert all(recount(row.text) <= 40 for worth, row in older if worth in thinned)
    done = [row for row in plan if row.item.note == "done"]
    if any(row.action == "drop" for row in plan if row not in done):
        assert all(row.action == "drop" for row in done)


@given(texts, choices)
def test_kept_text_is_verbatim_and_fences_stay_closed(context, chosen):
    fitted = fit(context, chosen)
    whole = "".join(item.text for item in context.items())
    position = 0
    for fragment in re.split(r"\[…\]|\[… \d+ [a-z ]+\]|\[cut: .*\]|…|\n|```", fitted.text):
        position = whole.index(fragment.strip(), position)
    assert open_fence(fitted.text) is None
    assert fitted.text == whole or re.search(r"…|\[cut: ", fitted.text) or recount(fitted.text) == 0


@given(st.lists(value, max_size=4) | st.dictionaries(words, value), st.integers(2, 400))
def test_json_stays_valid(data, budget):
    fitted = fit(Source("test", json.dumps(data, indent=2)).load(), Choices(budget=budget))
    assert type(json.loads(fitted.text)) is type(data)
    assert recount(fitted.text) <= budget


@given(contexts, choices)
def test_nothing_is_cut_without_need_and_every_cut_is_explained(context, chosen):
    fitted = fit(context, chosen)
    assert all(row.reason for row in fitted.cuts)
    scale = context.tokenizer.count
    assert all(not row.text or scale(row.text) < scale(row.item.text) for row in fitted.cuts)
    if context.tokenizer.exact:
        assert all(row.saving > 0 for row in fitted.cuts)
        if not fitted.excess and not any(c.excess for c in fitted.components):
            assert fitted.fitted == fitted.requested


@given(st.integers(150, 900))
def test_a_long_text_fills_its_budget(budget):
    text = "\n\n".join(f"## Part {n}\n\n{prose(9)}\n\n{prose(7)}" for n in range(8))
    assert fit(Source("test", text).load(), Choices(budget=budget)).fitted >= 0.9 * budget


@given(orchestrator | subagent, choices)
def test_the_same_input_gives_the_same_output(data, chosen):
    first, second = (fit(context_from(data), chosen) for _ in range(2))
    assert (first.text, report_data(first)) == (second.text, report_data(second))
