"""The client's own part of the first prompt."""

import re
from pathlib import Path

import pytest

from ctxdu.sources.project.reader import rules_by_client
from support import prose, write
from support.logs import ClaudeLog
from support.reviews import skill


def log_a_first_call(home, prompt):
    log = ClaudeLog(cwd=str(Path.cwd()))
    log.attach("skill_listing", content="- mine: Does a thing.\n- theirs: Comes with it.")
    log.ask("Hello")
    log.say("Hello")
    usage = {"input_tokens": prompt, "output_tokens": 1}
    log.records[-1]["message"]["usage"] = usage
    log.save(home / ".claude/projects" / re.sub(r"\W|_", "-", str(Path.cwd())) / "a.jsonl")


@pytest.mark.parametrize("client", rules_by_client())
def test_measured_sizes_stand_outside_the_total(ctxdu, client):
    data = ctxdu("report", ".", "--client", client, "--json").json
    first = data["first_prompt"]
    assert (data["used"], first["source"], first["basis"]) == (0, "measured", "estimated")
    assert first["tokens"] == sum(item["tokens"] for item in first["items"]) > 500
    for flags in ((), ("--markdown",)):
        assert f"~{first['tokens']:,}" in ctxdu("report", ".", "--client", client, *flags).out


def test_the_latest_transcript_gives_the_size_but_check_does_not_read_it(ctxdu, home):
    write("CLAUDE.md", prose(100))
    skill(".claude/skills", "mine")
    before = ctxdu("check", "--budget", "5k", "--json")
    log_a_first_call(home, 41_000)
    first = ctxdu("report", ".", "--json").json["first_prompt"]
    assert first["source"] == "transcript"
    assert first["tokens"] == pytest.approx(41_000, abs=200)
    labels = [item["label"] for item in first["items"]]
    assert "Skill theirs" in labels and "Skill mine" not in labels
    after = ctxdu("check", "--budget", "5k", "--json")
    assert (after.status, after.json) == (0, before.json)


def test_a_transcript_that_the_project_has_outgrown_is_not_used(ctxdu, home):
    write("CLAUDE.md", prose(100))
    log_a_first_call(home, 100)
    assert ctxdu("report", ".", "--json").json["first_prompt"]["source"] == "measured"
