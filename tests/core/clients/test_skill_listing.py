"""Where one row of a logged listing of skills ends, and the next begins."""

import pytest

from ctxdu.clients.content import skill_entries


def names_in(listing, *known):
    return [entry.label for entry in skill_entries("1", listing, *known)]


@pytest.mark.parametrize("description", [": Packs it.", ""])
def test_a_row_with_a_place_may_have_a_space_in_its_name(description):
    listing = (
        "- pdf: Reads. (file: /s/pdf/SKILL.md)\n"
        f"- shop:Pack Order{description} (file: /s/pack/SKILL.md)\n"
    )
    assert names_in(listing) == ["pdf", "shop:Pack Order"]


def test_a_name_that_the_log_gives_is_told_from_a_bullet_in_a_description():
    listing = "- pdf: Reads these.\n- Scanned pages: slowly\n- Pack Order: Packs it.\n"
    assert names_in(listing, ["pdf", "Pack Order"]) == ["pdf", "Pack Order"]
