"""How large a window is taken to be, and where it is compacted."""

import json
import unicodedata
from pathlib import Path

import pytest

from ctxdu.clients.claude_code.settings import managed_folder
from ctxdu.sources.transcript.follower import transcripts_of
from support import items_of, write
from support.logs import ClaudeLog, CodexLog, Log, gemini_records, opencode_export


def log_of(model, *steps):
    """A step is a prompt's size, or a trigger and the size that was compacted."""
    log = ClaudeLog(model=model, cwd=str(Path.cwd()))
    log.ask("Fix the parser")
    for step in steps:
        if isinstance(step, tuple):
            trigger, log.size = step
            log.compact("Summary", trigger=trigger)
        else:
            log.size = step
            log.say("Working")
    return log


@pytest.fixture
def limits(ctxdu):
    def of(log, *flags):
        path = log.save() if isinstance(log, Log) else log
        data = ctxdu("report", path, "--json", *flags).json
        return data["transcript"]["window"], data["budget"]

    return of


def test_the_last_automatic_compaction_outranks_the_models_size(ctxdu, limits):
    log = log_of("claude-opus-5", 20_000, 117_000, ("auto", 117_400), 108_000)
    data = ctxdu("report", log.save(), "--json").json
    assert data["transcript"]["until_compaction"] == 117_400 - log.size
    assert limits(log, "--window", "1000k") == (1_000_000, 967_000)


def test_the_status_line_heeds_that_compaction_too():
    from ctxdu.inspection.hooks import take_reading

    log = log_of("claude-opus-5", 20_000, 117_000, ("auto", 117_400), 108_000)
    window = {"context_window_size": 1_000_000, "current_usage": {"input_tokens": 108_000}}
    reading = take_reading({"transcript_path": str(log.save()), "context_window": window})
    assert reading.until_compaction == 9400


@pytest.mark.parametrize(
    ("model", "steps", "expected"),
    [
        ("claude-opus-5", [400_000, ("manual", 400_000), ("auto", 168_000)], (200_000, 167_000)),
        ("claude-opus-5", [("auto", 117_000), ("auto", 467_000)], (500_000, 467_000)),
        ("claude-opus-5", [("auto", 117_000), 300_000], (1_000_000, 967_000)),
        ("claude-opus-5", [("manual", 117_000), 30_000], (1_000_000, 967_000)),
        ("claude-opus-4-6", [("auto", 970_000), 30_000], (1_000_000, 967_000)),
        ("claude-opus-4-6", [203_000], (200_000, 167_000)),
        ("claude-opus-4-6", [203_000, ("auto", 204_000), 30_000], (200_000, 167_000)),
        ("claude-opus-4-6", [203_000, 205_000], (1_000_000, 967_000)),
    ],
)
def test_the_latest_evidence_wins(limits, model, steps, expected):
    assert limits(log_of(model, 20_000, *steps)) == expected


def test_a_compaction_says_nothing_of_a_model_chosen_since(limits):
    log = log_of("claude-haiku-4-5", 20_000, ("auto", 167_000))
    log.model = "claude-opus-5"
    log.say("Working")
    assert limits(log) == (1_000_000, 967_000)


def test_each_layer_of_settings_overrides_the_one_before(limits, monkeypatch):
    log = log_of("claude-opus-5", 20_000)
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "900000")
    assert limits(log) == (1_000_000, 867_000)
    layers = {
        Path.home() / ".claude/settings.json": 500_000,
        ".claude/settings.json": 400_000,
        ".claude/settings.local.json": 300_000,
        managed_folder() / "managed-settings.json": 200_000,
    }
    for path, size in layers.items():
        write(path, json.dumps({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(size)}}))
        assert limits(log) == (1_000_000, size - 33_000)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("claude-opus-5", {"autoCompactWindow": 300_000}, (1_000_000, 267_000)),
        ("claude-opus-5", {"autoCompactEnabled": False}, (1_000_000, 1_000_000)),
        ("claude-opus-5", {"env": {"DISABLE_AUTO_COMPACT": 1}}, (1_000_000, 1_000_000)),
        ("claude-opus-5", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": 12.5}}, (1_000_000, 122_500)),
        ("claude-opus-5", {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, (200_000, 167_000)),
        ("claude-opus-5", {"env": 7, "autoCompactWindow": "soon"}, (1_000_000, 967_000)),
        ("claude-opus-4-6", {"model": "opus[1m]"}, (1_000_000, 967_000)),
        ("claude-haiku-4-5", {"model": "opus[1m]"}, (200_000, 167_000)),
    ],
)
def test_what_claude_codes_settings_change(limits, model, settings, expected):
    write(".claude/settings.json", json.dumps(settings))
    assert limits(log_of(model, 20_000)) == expected


@pytest.mark.parametrize(
    ("model", "settings", "point"),
    [
        ("claude-sonnet-4-5", {}, 168_000),
        ("gpt-4o", {}, 128_000 - 16_384),
        ("gpt-5", {}, 252_000),
        ("gpt-5", {"compaction": {"auto": False}}, 272_000),
        ("own", {"provider": {"p": {"models": {"own": {"limit": {"context": 96_000}}}}}}, 64_000),
    ],
)
def test_where_opencode_compacts(limits, model, settings, point):
    export = opencode_export(("assistant", 9000, [{"type": "text", "text": "Done"}], {}))
    export["messages"][0]["info"]["modelID"] = model
    write(Path.home() / ".config/opencode/opencode.json", json.dumps(settings))
    assert limits(write("export.json", json.dumps(export)))[1] == point


def test_codex_and_gemini_compact_where_their_settings_say(limits):
    codex = CodexLog()
    codex.usage(10)
    write(Path.home() / ".codex/config.toml", "model_auto_compact_token_limit = 90000")
    assert limits(codex) == (258_400, 90_000)
    gemini = Log()
    gemini.records = gemini_records()
    write(Path.home() / ".gemini/settings.json", '{"model": {"compressionThreshold": 0.25}}')
    assert limits(gemini) == (1_048_576, 262_144)


def test_a_large_first_prompt_of_a_fresh_transcript_is_the_fixed_part(ctxdu):
    data = ctxdu("report", log_of("claude-opus-5", 128_000).save(), "--json").json
    assert sum(item["tokens"] for item in items_of(data, "system")) > 127_900
    assert not [item for item in items_of(data) if "Earlier history" in item["label"]]


@pytest.mark.parametrize(
    ("mine", "other", "encoded"),
    [
        ("日本", "中国", "--"),
        ("a🙂", "a中国", "a--"),
        (unicodedata.normalize("NFD", "café"), unicodedata.normalize("NFD", "cafè"), "caf-"),
    ],
)
def test_projects_whose_names_encode_alike_are_told_apart_by_their_records(mine, other, encoded):
    here = Path.cwd().resolve()
    prefix = "".join(letter if letter.isalnum() else "-" for letter in f"{here}/")
    project = Path.home() / ".claude/projects" / f"{prefix}{encoded}"
    for name, folder in (("mine", mine), ("other", other), ("deeper", f"{other}/src")):
        (here / folder).mkdir()
        log = ClaudeLog(cwd=str(here / folder))
        log.records.append({"type": "queue-operation", "content": "A long paste. " * 3000})
        log.ask("Fix the parser")
        log.save(project / f"{name}.jsonl")
    assert [Path(found.link.path).stem for found in transcripts_of(here / mine)] == ["mine"]
