"""How many tokens each component is allowed."""

from ctxdu.fit.shares import resolve_shares
from ctxdu.model.context import Component, Share

ORCHESTRATOR = {
    "skills": Share(fraction=0.3),
    "plan": Share(rest=True, least=200),
    "memory": Share(fraction=0.4),
}
LENDERS = {
    "task": Share(fraction=0.1, lends=True),
    "skill": Share(fraction=0.3, lends=True),
    "input": Share(rest=True, lends=True),
}


def resolved(shares, total, chosen=None, **requested):
    components = [Component(name, (), share) for name, share in shares.items()]
    return resolve_shares(components, total, chosen or {}, dict.fromkeys(shares, 0) | requested)


def test_default_shares_scale_with_the_total():
    assert resolved(ORCHESTRATOR, 2000) == {"skills": 600, "plan": 600, "memory": 800}
    assert resolved(ORCHESTRATOR, 100) == {"skills": 30, "plan": 30, "memory": 40}


def test_without_a_total_only_given_shares_apply():
    assert resolved(ORCHESTRATOR, None, {"plan": 0}) == {"plan": 0}


def test_the_rest_takes_what_a_given_share_leaves():
    assert resolved(ORCHESTRATOR, 2000, {"skills": 50})["plan"] == 1150


def test_shares_that_exceed_the_total_shrink_in_proportion_and_none_vanishes():
    shares = resolved(ORCHESTRATOR, 1000, {"skills": 1000, "memory": 800})
    assert shares == {"skills": 500, "plan": 100, "memory": 400}


def test_defaults_grow_to_fill_the_total_unless_a_share_is_given():
    shares = {"skills": Share(fraction=0.1), "memory": Share(fraction=0.4)}
    assert resolved(shares, 1000) == {"skills": 200, "memory": 800}
    assert resolved(shares, 1000, {"memory": 70}) == {"skills": 100, "memory": 70}


def test_a_small_default_is_raised_to_its_least_but_not_past_a_third():
    shares = {"task": Share(fraction=0.05, least=100), "input": Share(rest=True)}
    assert resolved(shares, 1000) == {"task": 100, "input": 900}
    assert resolved(shares, 100) == {"task": 33, "input": 67}


def test_lenders_have_no_share_while_everything_fits():
    assert resolved(LENDERS, 1000, task=900, skill=50, input=50) == {}


def test_what_a_lender_does_not_need_goes_to_the_others():
    shares = resolved(LENDERS, 1000, task=10, skill=5000, input=5000)
    assert shares == {"task": 10, "skill": 330, "input": 660}


def test_the_unused_part_of_a_given_share_is_lent_too():
    shares = resolved(LENDERS, 1000, {"task": 400}, task=100, skill=5000, input=5000)
    assert shares == {"task": 400, "skill": 450, "input": 450}
