"""What OpenCode 1 and 2 were seen to load."""

import contextlib
import json
import sqlite3

import pytest

from support import write
from support.reviews import listed, loaded, review_of, skill

OWN = "repo/.opencode/skills"


@pytest.fixture
def review(ctxdu):
    of = review_of(ctxdu)

    def with_settings(**settings):
        write("repo/opencode.json", json.dumps(settings))
        return of("opencode")

    return with_settings


def test_the_versions_find_different_skills(review):
    skill(OWN, "plain")
    skill(f"{OWN}/plain", "inner")
    skill(OWN, "manual", more="disable-model-invocation: true\n")
    skill(f"{OWN}/.old", "hidden")
    write(f"{OWN}/late/SKILL.md", "\n---\nname: late\ndescription: Late.\n---\n")
    write(f"{OWN}/lower/skill.md", "---\nname: lower\ndescription: Low.\n---\n")
    write(f"{OWN}/loose.md", "---\ndescription: Loose.\n---\n")
    skill("repo/more", "extra")
    assert set(listed(review(skills={"paths": ["more"]}))) == {"plain", "inner", "manual", "extra"}
    assert set(listed(review(skills=["more"]))) == {"plain", "loose", "extra"}


def test_servers_are_read_in_either_form(review):
    shop = {"type": "local", "command": ["shop"]}
    nested = json.dumps(review(mcp={"servers": {"shop": shop, "off": shop | {"disabled": True}}}))
    assert "ctxdu probe shop" in nested
    assert "ctxdu probe servers" not in nested
    assert "ctxdu probe off" not in nested
    assert "ctxdu probe servers" in json.dumps(review(mcp={"servers": shop}))


def test_claude_md_is_not_loaded_once_version_2_is_in_use(review, home):
    write("repo/CLAUDE.md", "Use tabs.")
    assert loaded(review()) == ["CLAUDE.md"]
    assert loaded(review(permissions=[])) == []
    store = write(home / ".local/share/opencode/opencode.db", "")
    with contextlib.closing(sqlite3.connect(store)) as database:
        database.executescript(
            "CREATE TABLE session_v2(id, version); INSERT INTO session_v2 VALUES ('s', '2.2.5');"
            "CREATE TABLE session_message(session_id, seq);"
        )
    assert loaded(review()) == []


def test_subagents_come_from_settings_too_unless_off_or_denied(review):
    agent = {"description": "Helps.", "mode": "subagent"}
    agents = {"on": agent, "off": agent | {"disable": True}, "barred": agent, "plan": {}}
    assert listed(review(agent=agents, permission={"task": {"barred": "deny"}})) == ["on"]
