import json

import pytest

from ctxdu.fit import fit
from ctxdu.model.context import Choices
from ctxdu.sources import load
from support import CORPUS, needs_corpus, prose, recount, write

pytestmark = needs_corpus
PLANS = sorted(CORPUS.glob("work-folders/[ks]*/**/tasks.md"))


@pytest.mark.parametrize("plan", PLANS, ids=lambda path: path.parent.name)
def test_every_budget_is_kept_and_filled(projects, plan):
    results = [{"skill_id": f"step-{n}", "success": True, "result": prose(120)} for n in range(14)]
    write("results.jsonl", "\n".join(map(json.dumps, results)))
    skills = str(projects / "wshobson__agents")
    data = {"skill_index": skills, "plan": str(plan), "working_memory": "results.jsonl"}
    context = load(write("ctxdu.yaml", data))
    assert len(context.components[0].items) == 181
    for budget in (300, 333, 400, 500, 750, 1000, 2000, 3500, 8000, 20_000):
        result = fit(context, Choices(budget=budget))
        size = recount(result.text)
        assert size <= budget
        assert "step-13: success\nItem 0" in result.text
        if all(component.excess for component in result.components):
            assert size >= 0.85 * budget


def test_every_real_skill_is_listed(projects):
    context = load(write("ctxdu.yaml", {"skill_index": str(projects)}))
    real = {path.resolve() for path in projects.rglob("SKILL.md")}
    assert len(context.components[0].items) == len(real) > 250
