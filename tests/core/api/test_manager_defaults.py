"""What a manager does with no options: whose count it keeps to, its shares, and outcomes."""

import json
from types import SimpleNamespace

import pytest

from ctxdu import SkillContextManager
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named
from support import prose, write

GO = "".join(
    f"func Load{n}(ctx context.Context) error {{\n\tif err := db.Ping(ctx); err != nil {{\n"
    "\t\treturn err\n\t}\n\treturn nil\n}\n\n"
    for n in range(300)
)


def test_the_budget_holds_under_every_tokenizer():
    text = SkillContextManager().prepare_subagent_context("Review it", "", {"source": GO})
    assert 5000 < max(tokenizer_named(name).count(text) for name in TOKENIZER_NAMES) <= 6000


@pytest.mark.parametrize(
    ("given", "tokenizer"),
    [
        ({"model": "gpt-5"}, "o200k_base"),
        ({"model": "claude-opus-4-7"}, "claude"),
        ({"model": "our-deployment"}, "conservative"),
        ({"model": "gpt-5", "tokenizer": "chars"}, "chars"),
    ],
)
def test_the_model_picks_the_tokenizer(given, tokenizer):
    assert SkillContextManager(**given).tokenizer == tokenizer


@pytest.mark.parametrize(("total", "shares"), [(2000, (600, 800)), (32000, (9600, 12800))])
def test_default_shares_grow_with_the_total(total, shares):
    manager = SkillContextManager(orchestrator_budget=total)
    assert (manager.skill_index_budget, manager.working_memory_budget) == shares
    memory = {f"step-{n}": prose(50) for n in range(30)}
    index, _, used = manager.inspect_orchestrator_context({}, {}, memory).allocations
    assert (index.allocated_tokens, used.allocated_tokens) == shares
    assert used.used_tokens > shares[1] * 0.8


@pytest.mark.parametrize(
    ("fields", "head"),
    [
        ({"status": "failed"}, "pdf: failed"),
        ({"ok": False}, "pdf: failed"),
        ({"is_error": True}, "pdf: failed"),
        ({"success": True, "status": "FAILED"}, "pdf: failed"),
        ({"success": "timeout"}, "pdf: timeout"),
        ({"status": "pending"}, "pdf: pending"),
        ({"status": 1}, "pdf: status 1"),
        ({"success": None}, "pdf:"),
        ({}, "pdf:"),
        ({"ok": True}, "pdf: success"),
        ({"status": "completed"}, "pdf: success"),
    ],
)
def test_no_success_is_given_that_nothing_states(ctxdu, fields, head):
    step = {"skill_id": "pdf", "result": "41 pages", **fields}
    for given in (step, SimpleNamespace(**step)):
        assert SkillContextManager().build_working_memory_entry(given) == f"{head}\n41 pages"
    path = write("context.json", {"working_memory": [step]})
    assert f"- {head}\n41 pages" in ctxdu("bundle", path).out


def test_a_plans_step_that_failed_is_not_done():
    plan = [{"title": "Deploy", "status": "done", "success": False}]
    assert "- [ ] Deploy (failed)" in SkillContextManager().prepare_orchestrator_context(
        {}, plan, {}
    )


def test_a_call_that_was_counted_the_earlier_way_replays_whole(ctxdu):
    source = GO[:4000]
    given = {"version": 1, "budget": 1500, "tokenizer": "conservative", "verbosity": "full"}
    given |= {"task": "Review it", "skill": {"text": ""}, "input": {"source": source}}
    sent = f"## Task\nReview it\n\n## Input Data\n- source: {source}".rstrip()
    assert tokenizer_named("conservative").count(sent) > 1500
    old = ctxdu("bundle", write("version-1.json", given)).out
    assert old.rstrip() == sent

    content = given | {"sent": old.splitlines(keepends=True), "cuts": []}
    line = {"ctxdu_trace": 2, "function": "prepare_subagent_context", "time": "", "budget": 1500}
    line |= {"tokenizer": "conservative", "tokens": 1200, "given_tokens": 1200}
    line["content"] = {key: {"value": number} for number, key in enumerate(content)}
    line["parts"] = dict(enumerate(content.values()))
    replayed = ctxdu("bundle", write("version-2.jsonl", json.dumps(line) + "\n"))
    assert (replayed.out, replayed.err) == (old, "")

    by_hand = "".join(f"{key}: {json.dumps(value)}\n" for key, value in given.items())
    assert len(ctxdu("bundle", write("context.yaml", by_hand)).out) < len(sent)
