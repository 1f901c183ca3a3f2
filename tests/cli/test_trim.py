"""`ctxdu trim`: the copy holds what the preview shows, and nothing is lost."""

import json
import os
import re
import stat
from pathlib import Path

import pytest

from ctxdu.io import files
from ctxdu.io.state import Store
from ctxdu.model.errors import InputError
from support import items_of, prose, write
from support.logs import FIXED, ClaudeLog

COPY = Path("copy.jsonl")
BOUND = "claude-fable-5-1"
REFUSAL = "The user doesn't want to proceed with this tool use. " + prose(30, "Refusal")
COMMAND = re.compile(r"ctxdu recall --id (\d+/\d+)")


def session(model="claude-opus-4-6", thinking=0):
    log = ClaudeLog(model)
    log.ask(prose(20, "Request"))
    log.use("Bash", {"command": "rm -r build"}, REFUSAL, failed=True)
    log.use("Write", {"file_path": "/app/old.py", "content": prose(150, "Written")}, "ok")
    for number in range(12):
        output = f"{prose(80, f'Job{number}')} See src/job_{number}.py and tests/job_{number}.py"
        log.use("Bash", {"command": f"job {number}"}, output, thinking=thinking)
    return log


def blocks(path, kind):
    records = map(json.loads, Path(path).read_text().splitlines())
    contents = (record.get("message", {}).get("content") for record in records)
    return [b for one in contents if isinstance(one, list) for b in one if b["type"] == kind]


def results(path):
    return [block["content"] for block in blocks(path, "tool_result")]


def id_of(ctxdu, path, component, number):
    return items_of(ctxdu("report", path, "--json").json, component)[number]["id"]


def test_about_a_third_stays_with_the_users_words_and_the_newest_steps_whole(ctxdu):
    path = session().save()
    before = Path(path).read_bytes()

    data = ctxdu("trim", path, "-o", COPY, "--json").json

    assert 0.25 < (data["after"] - FIXED) / (data["before"] - FIXED) < 0.5
    assert prose(20, "Request") in json.loads(COPY.read_text().splitlines()[0])["message"].values()
    assert results(COPY)[0] == REFUSAL
    assert results(COPY)[-2:] == results(path)[-2:]
    assert Path(path).read_bytes() == before
    assert stat.S_IMODE(COPY.stat().st_mode) == 0o600


def test_a_report_with_a_budget_previews_the_trim_and_the_copy_has_that_size(ctxdu):
    path = session().save()
    budget = FIXED + 4000
    report = ctxdu("report", path, "--json", "--budget", budget).json

    data = ctxdu("trim", path, "-o", COPY, "--json", "--budget", budget).json

    copy = ctxdu("report", COPY, "--json").json
    assert copy["used"] == pytest.approx(data["after"], abs=30)
    assert data["after"] == report["fitted"] <= budget
    assert {item["basis"] for item in items_of(copy, "tool_results")} == {"estimated"}


def test_each_cut_gives_a_command_that_recalls_it_even_after_a_second_trim(ctxdu):
    path = session().save()
    ctxdu("trim", path, "-o", COPY, "--budget", "1000k", "--verbosity", "minimal")
    ctxdu("trim", COPY, "-o", "again.jsonl", "--budget", "1")

    kept = zip(results(path), results(COPY), results("again.jsonl"), strict=True)
    cut = [texts for texts in kept if texts[0] != texts[1]]
    assert any(first != second for _, first, second in cut)
    for _, first, second in cut:
        assert COMMAND.findall(first) == COMMAND.findall(second) != []
    assert cut[0][0] in ctxdu("recall", "--id", COMMAND.search(cut[0][2])[1]).out
    written = blocks("again.jsonl", "tool_use")[1]["input"]
    assert written["file_path"] == "/app/old.py"
    assert len(COMMAND.findall(written["content"])) == 1


def test_with_only_a_drop_nothing_else_is_cut_not_even_dead_weight(ctxdu):
    log = session()
    log.use("Bash", {"command": "job 1"}, "again")
    path = log.save()
    dropped = id_of(ctxdu, path, "tool_results", 2)

    outcome = ctxdu("trim", path, "-o", COPY, "--json", "--drop", dropped)

    assert [(cut["id"], cut["action"]) for cut in outcome.json["cuts"]] == [(dropped, "drop")]
    assert results(COPY)[2].startswith("[cut: output of Bash]\n")
    assert results(COPY)[3:] == results(path)[3:]
    assert "frees little" in outcome.err


def test_a_pin_holds_against_budget_and_verbosity_and_carries_over(ctxdu):
    path = session().save()
    pin = id_of(ctxdu, path, "tool_results", 2)
    Store(Path(path)).change_pins(frozenset({pin}), frozenset())

    outcome = ctxdu("trim", path, "-o", COPY, "--budget", "1", "--verbosity", "minimal")

    assert outcome.status == 1
    assert results(COPY)[2] == results(path)[2]
    moved = ctxdu("report", COPY.rename("moved.jsonl"), "--json").json
    assert [item["id"] for item in items_of(moved, "tool_results") if item["pinned"]] == [pin]


@pytest.mark.parametrize(
    ("model", "has_ended", "left"),
    [(BOUND, False, 0), ("claude-opus-4-6", False, 12), ("claude-opus-4-6", True, 0)],
)
def test_thinking_goes_unless_the_open_turn_needs_it(ctxdu, model, has_ended, left):
    log = session(model, thinking=300)
    if has_ended:
        log.say("Done")

    cuts = ctxdu("trim", log.save(), "-o", COPY, "--json").json["cuts"]

    assert len(blocks(COPY, "thinking")) == left
    assert sum(cut["id"].startswith("thinking/") for cut in cuts) == 12 - left


def test_one_drop_takes_all_bound_thinking_with_it(ctxdu):
    path = session(BOUND, thinking=300).save()
    ctxdu("trim", path, "-o", COPY, "--drop", id_of(ctxdu, path, "tool_results", 2))
    assert blocks(COPY, "thinking") == []


def test_pinned_thinking_that_a_cut_would_spoil_stops_every_cut(ctxdu):
    path = session(BOUND, thinking=300).save()
    outcome = ctxdu("trim", path, "-o", COPY, "--pin", id_of(ctxdu, path, "thinking", 5))
    assert len(blocks(COPY, "thinking")) == 12
    assert results(COPY) == results(path)
    assert "unpin it" in outcome.err


def test_a_subagents_report_that_is_cut_does_not_pass_for_the_users_words(ctxdu):
    log = session()
    report = f"<task-id>a1</task-id>\n<result>{prose(300, 'Found')}</result>"
    log.ask(f"<task-notification>\n{report}\n</task-notification>")
    for name in "abc":
        log.read(name, name)

    cuts = ctxdu("trim", log.save(), "-o", COPY, "--json").json["cuts"]

    notice = items_of(ctxdu("report", COPY, "--json").json, "conversation")[-1]
    assert notice["id"] in [cut["id"] for cut in cuts]
    assert notice["label"] == "Background task"


def test_the_copy_keeps_a_secret_that_the_output_masks(ctxdu):
    secret = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    log = ClaudeLog()
    log.use("Bash", {"command": f"login {secret}"}, prose(300, "Login"))
    for name in "abc":
        log.read(name, name)
    outcome = ctxdu("trim", log.save(), "-o", COPY, "--json")
    assert "login" in outcome.out
    assert secret not in outcome.out + outcome.err
    assert secret in COPY.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["notes.md", "-o", COPY], "not an agent's transcript"),
        (["log.jsonl", "-o", COPY, "--at", "2"], "--at"),
        (["log.jsonl", "-o", "log.jsonl"], "exists already"),
    ],
)
def test_refusals_write_nothing(ctxdu, arguments, cause):
    log = session()
    log.save()
    write("notes.md", "Some notes")
    outcome = ctxdu("trim", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert not COPY.exists()
    assert Path("log.jsonl").read_text() == log.text()


def test_a_file_that_appears_after_the_check_is_not_replaced(monkeypatch):
    write(COPY, "theirs")
    monkeypatch.setattr(os.path, "lexists", lambda path: False)
    with pytest.raises(InputError):
        files.save_as_new(COPY, "ours")
    assert COPY.read_text() == "theirs"
    assert not list(Path().glob(".ctxdu-*"))
