"""pi's tree of records, its compactions, and where its files are."""

import json
from pathlib import Path

import pytest

from ctxdu.sources.transcript.follower import transcripts_of
from support import assert_adds_up, items_of, write
from support.logs import Log


class PiLog(Log):
    def __init__(self, cwd="/app"):
        super().__init__()
        self.records.append({"type": "session", "id": "s", "timestamp": "t", "cwd": cwd})
        self.leaf = None

    def add(self, type, **fields):
        id = f"e{len(self.records)}"
        self.records.append({"type": type, "id": id, "parentId": self.leaf} | fields)
        self.leaf = id
        return id

    def message(self, role, **fields):
        return self.add("message", message={"role": role} | fields)

    def ask(self, words):
        return self.message("user", content=words)

    def respond(self, block, prompt, ending="stop"):
        usage = {"input": 10, "cacheRead": prompt - 30, "cacheWrite": 20, "output": 5}
        return self.message(
            "assistant", content=[block], usage=usage, model="gpt-4o", stopReason=ending
        )

    def say(self, words, prompt, **options):
        return self.respond({"type": "text", "text": words}, prompt, **options)


@pytest.fixture
def log():
    started = PiLog()
    started.ask("First")
    started.say("One", 5000)
    return started


@pytest.fixture
def report(ctxdu):
    def of(log):
        data = ctxdu("report", log.save(), "--json").json
        assert_adds_up(data)
        assert data["warnings"] == []
        return data

    return of


def labels(data, component="conversation"):
    return [item["label"] for item in items_of(data, component)]


def test_a_rewind_leaves_only_a_summary_of_the_branch_that_was_left(log, report):
    fork = log.leaf
    log.ask("Second")
    log.say("Two", 6000)
    log.leaf = fork
    log.add("branch_summary", summary="Tried a second way")
    data = report(log)
    assert labels(data) == ["You: First", "Reply: One", "Summary of a branch that you left"]
    assert data["transcript"]["reported"] == 6000
    assert 5000 < data["used"] < 5100


@pytest.mark.parametrize(
    "keeping",
    [
        {"firstKeptEntryId": "e3"},
        {
            "retainedTail": [
                {"role": "user", "content": "Second"},
                {"role": "assistant", "content": [{"type": "text", "text": "Two"}]},
            ]
        },
    ],
)
def test_a_compaction_keeps_its_summary_and_the_recent_messages(log, report, keeping):
    log.ask("Second")
    log.say("Two", 90_000)
    log.add("compaction", summary="So far", tokensBefore=90_005, **keeping)
    data = report(log)
    assert labels(data) == ["You: Second", "Reply: Two"]
    assert labels(data, "working_memory") == ["Compaction summary"]
    assert data["transcript"]["compactions"] == 1
    assert data["used"] < 5100


def test_the_first_version_of_the_log_has_no_ids(log, report):
    log.ask("Second")
    log.add("compaction", summary="So far", firstKeptEntryIndex=3)
    for record in log.records[1:]:
        del record["id"], record["parentId"]
    assert labels(report(log)) == ["You: Second"]


def test_what_the_model_is_not_sent_is_not_counted(log, report):
    log.message("bashExecution", command="ls", output="a.py")
    log.message("bashExecution", command="env", output="x", excludeFromContext=True)
    log.add("custom", data={"count": 1})
    log.add("custom_message", customType="lint", content="Two warnings")
    log.say("Half a", 5050, ending="error")
    assert labels(report(log))[2:] == ["You ran: ls", "Extension lint"]


def test_the_compact_command_names_the_work_in_hand(ctxdu):
    log = PiLog()
    log.ask("Make the parser accept trailing commas")
    call = {"type": "toolCall", "id": "c|f", "name": "edit", "arguments": {"path": "/app/parse.py"}}
    log.respond(call, 5000, ending="toolUse")
    log.message("toolResult", toolCallId="c|f", toolName="edit", content="Replaced")
    command = ctxdu("compact", log.save()).out
    assert command.startswith("/compact ")
    assert "trailing commas" in command
    assert "parse.py" in command


def test_a_folders_transcripts_are_found_by_their_header():
    sessions = Path.home() / ".pi/agent/sessions/--alike--"
    mine = PiLog(cwd=str(Path.cwd())).save(sessions / "mine.jsonl")
    PiLog(cwd="/elsewhere").save(sessions / "other.jsonl")
    assert [found.link.path for found in transcripts_of(Path.cwd())] == [str(mine)]
    assert len(transcripts_of(None)) == 2


def test_it_compacts_below_the_models_window_as_its_settings_say(report):
    log = PiLog(cwd=str(Path.cwd()))
    log.say("One", 5000)
    home = Path.home() / ".pi/agent"
    assert report(log)["budget"] == 128_000 - 16_384
    write(home / "settings.json", json.dumps({"compaction": {"reserveTokens": 8000}}))
    assert report(log)["budget"] == 120_000
    models = [{"id": "gpt-4o", "contextWindow": 64_000}]
    write(home / "models.json", json.dumps({"providers": {"own": {"models": models}}}))
    assert report(log)["budget"] == 56_000
    write(".pi/settings.json", json.dumps({"compaction": {"enabled": False}}))
    assert report(log)["budget"] == 64_000


def with_prompt():
    log = PiLog()
    rules = '<project_instructions path="/app/AGENTS.md">\nUse tabs.\n</project_instructions>'
    sections = {"preamble": "Be of help.", "project_context": f"Rules:\n{rules}"}
    log.message("system", sections=sections, toolsAdded=[{"name": "read"}, {"name": "write"}])
    log.ask("First")
    log.say("One", 500)
    return log


def test_the_logged_prompt_is_split_by_section_file_and_tool(report):
    assert set(labels(report(with_prompt()), "system")) == {
        "Rest of the first prompt (not logged)",
        "System prompt: preamble",
        "System prompt: project_context",
        "/app/AGENTS.md",
        "Schema of read",
        "Schema of write",
    }


def test_a_change_of_tools_shows_only_from_then_on(ctxdu):
    log = with_prompt()
    log.message("system", toolsAdded=[{"name": "grep"}], toolsRemoved=[{"name": "write"}])
    log.ask("Second")
    log.say("Two", 530)
    for call, tools in ((1, {"read", "write"}), (2, {"read", "grep"})):
        shown = labels(ctxdu("report", log.save(), "--json", "--at", str(call)).json, "system")
        assert {label.split()[-1] for label in shown if label.startswith("Schema")} == tools


def with_long_result(log):
    log.respond({"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}, 5020, "toolUse")
    result = log.message("toolResult", toolCallId="c", content="word " * 4000)
    log.say("Read", 9050)
    return result


@pytest.mark.parametrize("replacement", [None, {"content": "(cut)"}])
def test_an_edited_result_no_longer_counts(log, report, replacement):
    log.add("context_edit", targetId=with_long_result(log), replacement=replacement)
    data = report(log)
    assert data["used"] < 5150
    assert len(labels(data, "tool_results")) == (1 if replacement else 0)


def test_a_compaction_keeps_messages_as_last_edited(log, report):
    second = log.ask("Second")
    reply = log.say("Two", 6000)
    log.add("context_edit", targetId=second, replacement={"content": "Draft"})
    log.add("context_edit", targetId=second, replacement={"content": "Final"})
    log.add("context_edit", targetId=reply, replacement=None)
    log.add("compaction", summary="So far", firstKeptEntryId=second)
    log.add("context_edit", targetId="e1", replacement={"content": "Summarised already"})
    assert labels(report(log)) == ["You: Final"]


def test_a_usage_record_is_paid_for_but_is_no_turn(log, report):
    log.add("usage", kind="cache_warm", model="gpt-4o", usage={"cacheRead": 70_000})
    data = report(log)
    assert (data["transcript"]["reported"], data["spend"]["cache_read"]) == (5000, 74_970)


def test_a_reserve_for_the_model_outranks_the_general_one(log, report):
    overrides = {"azure/gpt-4o": {"reserveTokens": 1}, "openai/gpt-4o": {"reserveTokens": 28_000}}
    log.records[-1]["message"]["provider"] = "openai"
    compaction = {"reserveTokens": 8000, "modelOverrides": overrides}
    write(Path.home() / ".pi/agent/settings.json", {"compaction": compaction})
    assert report(log)["budget"] == 100_000


def test_a_gpt_6_model_has_the_window_of_pis_catalogue(log, report):
    log.ask("Second")
    log.say("Two", 250_000)
    log.records[-1]["message"] |= {"model": "gpt-6-sol", "provider": "openai"}
    data = report(log)
    assert (data["transcript"]["window"], data["budget"] - data["used"]) == (272_000, 5611)
