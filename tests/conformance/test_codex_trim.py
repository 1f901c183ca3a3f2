"""Codex resumes what `ctxdu trim` wrote."""

import re

import pytest

from conformance.checks import marker, markers_in
from conformance.drivers.codex import Codex
from conformance.model import Reply, Usage
from conformance.trimmed_session import check_resumed, flags_of, id_holding, long_file, trim
from ctxdu.clients.content import text_in
from support import CORPUS, needs_corpus, recount


def size_of(request):
    return recount(text_in(request.body["input"]))


def assert_paired(request):
    items = request.body["input"]
    calls = [
        item["call_id"]
        for item in items
        if item.get("type", "").endswith("_call") and "call_id" in item
    ]
    results = [item["call_id"] for item in items if item.get("type", "").endswith("_output")]
    assert sorted(calls) == sorted(results)


@pytest.fixture
def codex(tmp_path):
    with Codex(tmp_path) as driver:
        yield driver


def test_a_nearly_full_fork_is_trimmed_twice_and_once_more_after_a_compaction(codex):
    codex.model.usage = lambda request: Usage(input=5000 + size_of(request))
    reads = [long_file(codex, name) for name in ("first", "second", "pinned")]
    with codex.app_server() as app:
        parent = app.start()
        app.say(parent, marker("ask"), [Reply(calls=(reads[0],), thinking="Hm."), "Read."])
        thread = app.fork(parent)
        last = app.say(thread, marker("more"), [*reads[1:], "Read."])[-1]
    log = codex.log_of(thread)
    original = log.read_bytes()
    # The original would be compacted before its next call.
    codex.configure(f"model_auto_compact_token_limit = {last.reply.usage.prompt - 1}")

    cuts = [f"--drop={id_holding(codex, log, name)}" for name in ("first", "second")]
    trimmed = trim(codex, log, *cuts, "--pin", id_holding(codex, log, "pinned"))
    request = check_resumed(codex, "codex", trimmed, lacks="first", holds="pinned")
    saving = size_of(last) - size_of(request)
    assert saving == pytest.approx(trimmed["before"] - trimmed["after"], rel=0.05)
    assert_paired(request)
    assert log.read_bytes() == original

    codex.configure()
    copy = trimmed["path"]
    again = trim(codex, copy, "--drop", id_holding(codex, copy, "pinned"))
    with codex.app_server() as app:
        thread = app.resume(flags_of(again, "codex")[1])
        (request,) = app.say(thread, "And on.", ["Yes."])
        app.compact(thread, marker("summary"))
        app.say(thread, "Read on.", [long_file(codex, "late"), "Read."])
    assert not {"pinned", "second"} & markers_in(request.text)
    assert codex.report(again["path"], "--spend")["spend"]["calls"] == 4

    compacted = again["path"]
    trimmed = trim(codex, compacted, "--drop", id_holding(codex, compacted, "late"))
    check_resumed(codex, "codex", trimmed, lacks="late", holds="summary")


def test_a_copy_kept_elsewhere_of_a_log_that_ends_in_a_call(codex):
    codex.run(marker("ask"), [long_file(codex, "first"), codex.shell("true"), "Done."])
    log = codex.log()
    lines = log.read_text().splitlines(keepends=True)
    end = max(at for at, line in enumerate(lines) if '"function_call_output"' in line)
    log.write_text("".join(lines[:end]) + lines[end][:50])

    trimmed = trim(codex, log, "--drop", id_holding(codex, log, "first"), "-o", "my copy.jsonl")
    assert codex.start(["sh", "-c", trimmed["resume"].rpartition(" && ")[0]]).returncode == 0
    (request,) = codex.run("Go on.", ["Yes."], *flags_of(trimmed, "codex"))
    assert markers_in(request.text) == {"ask"}
    assert_paired(request)


@needs_corpus
@pytest.mark.parametrize("version", ["0.118.0-44451f9f", "0.135.0-a2feb75b", "0.142.2-c2c3a914"])
def test_real_rollouts_of_older_versions(codex, version):
    logged = (CORPUS / f"transcripts/codex/codex-{version}.jsonl").read_text()
    # Codex resumes a thread only with the provider that it had.
    log = codex.project / "rollout.jsonl"
    log.write_text(re.sub(r'("model_provider(?:_id)?": ?)"[^"]*"', r'\1"local"', logged))
    trimmed = trim(codex, log)
    results = [
        item.text
        for item in codex.context(trimmed["path"]).items()
        if item.role == "result" and "ctxdu recall" in item.text
    ]
    (request,) = codex.run("Go on.", ["Yes."], *flags_of(trimmed, "codex"))
    sent = [item.get("output") for item in request.body["input"]]
    assert results
    assert all(result in sent for result in results)
    assert_paired(request)
    assert codex.report(trimmed["path"], "--spend")["spend"]["calls"] == 1
