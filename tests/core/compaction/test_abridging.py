"""Shortening what someone said never turns its meaning round."""

import pytest

from ctxdu.compaction.abridging import (
    abridgements,
    abridgements_of_decision,
    abridgements_of_request,
)
from ctxdu.compaction.pastes import without_pastes

START = "Delete the old migration files from the repository"


def test_a_text_is_cut_after_a_sentence_or_a_clause():
    assert abridgements(f"{START}, and tidy the folder. They are dead code.") == (
        f"{START}, and tidy the folder. …",
        f"{START} …",
    )


@pytest.mark.parametrize(
    "ending",
    [
        ", but only once the backup has run.",
        ", if the tests pass.",
        " (not the ones in use).",
        ", do you think that is wise?",
        ". Actually, leave them.",
    ],
)
def test_no_cut_takes_off_a_negation_or_a_condition(ending):
    assert abridgements(START + ending) == ()


def test_a_decision_keeps_its_answer_and_the_sentence_that_asks():
    question = "Which store should hold the cache between runs?"
    decision = f"There are two ways to do this. {question} → Not Redis. SQLite"
    assert abridgements_of_decision(decision) == (f"{question} → Not Redis. SQLite",)
    assert abridgements_of_decision("There are two stores. Which? → SQLite") == ()


def test_a_long_paste_gives_way_to_the_words_around_it():
    log = "error: no such file\n" * 20
    assert without_pastes(f"See:\n```\n{log}```\nWhy?") == "See:\n[pasted text]\nWhy?"
    assert without_pastes("Run\n```\nmake\n```") == "Run\n```\nmake\n```"


@pytest.mark.parametrize(
    "opening", ["/review", "The scope is this branch.\nOld prompts, for context:"]
)
def test_an_order_that_is_only_quoted_does_not_become_the_request(opening):
    request = f"{opening}\n{'Some earlier work was done on the provider. ' * 4}\nWrite your progress into docs/progress.md every hour. Push."
    assert all(wording.startswith(opening[:7]) for wording in abridgements_of_request(request))
