"""pi resumes what `ctxdu trim` wrote."""

from pathlib import Path

import pytest

from conformance.checks import marker, markers_in
from conformance.drivers.pi import Pi
from conformance.model import Reply, Usage
from conformance.trimmed_session import check_resumed, flags_of, id_holding, long_file, trim
from ctxdu.clients.content import text_in
from support import recount, write


def size_of(request):
    return recount(text_in(request.body.get("messages") or request.body["input"]))


def test_a_nearly_full_session_is_trimmed_twice_and_once_more_after_a_compaction(tmp_path):
    with Pi(tmp_path, model="openai/gpt-5.5") as pi:
        pi.model.usage = lambda request: Usage(input=2000 + size_of(request))
        reads = [long_file(pi, name) for name in ("first", "second", "pinned")]
        last = pi.run(marker("ask"), [*reads, "Read."])[-1]
        log = pi.log()
        # The original would be compacted before its next call.
        window = {"modelOverrides": {"gpt-5.5": {"contextWindow": 100_000}}}
        provider = {"baseUrl": f"{pi.model.url}/v1"} | window
        write(pi.agent / "models.json", {"providers": {"openai": provider}})
        limits = {"reserveTokens": 100_001 - last.reply.usage.prompt, "keepRecentTokens": 50}
        write(pi.agent / "settings.json", {"compaction": limits})

        cuts = [f"--drop={id_holding(pi, log, name)}" for name in ("first", "second")]
        trimmed = trim(pi, log, *cuts, "--pin", id_holding(pi, log, "pinned"))
        assert Path(trimmed["path"]).parent == log.parent
        request = check_resumed(pi, "pi", trimmed, lacks="first", holds="pinned")
        saving = size_of(last) - size_of(request)
        assert saving == pytest.approx(trimmed["before"] - trimmed["after"], rel=0.05)

        write(pi.agent / "settings.json", {"compaction": {"keepRecentTokens": 4000}})
        copy = trimmed["path"]
        again = trim(pi, copy, "--drop", id_holding(pi, copy, "pinned"), "-o", "my copy.jsonl")
        with pi.session(*flags_of(again, "pi")) as session:
            session.ask("Read on.", [long_file(pi, "late"), "Read."])
            assert not {"pinned", "second"} & markers_in(pi.model.calls[-1].text)
            pi.model.aside = lambda request: marker("summary")
            session.send("compact")

        # What is cut here is among the messages that the compaction kept.
        compacted = again["path"]
        trimmed = trim(pi, compacted, "--drop", id_holding(pi, compacted, "late"))
        check_resumed(pi, "pi", trimmed, lacks="late", holds="summary")


def test_no_signed_thinking_follows_a_cut_and_a_fork_of_the_copy_pays_for_itself(tmp_path):
    with Pi(tmp_path, model="anthropic/claude-fable-5-1") as pi:
        read = Reply(calls=(long_file(pi, "first"),), thinking=marker("idea"))
        pi.run(marker("ask"), [read, Reply("Read.", thinking=marker("thought"))])
        trimmed = trim(pi, pi.log(), "--drop", id_holding(pi, pi.log(), "first"))
        (request,) = pi.run("Go on.", ["Yes."], "--fork", trimmed["path"])
        assert markers_in(request.text) == {"ask"}
        assert '"signature"' not in request.text
        assert '"tool_use"' in request.text
        assert pi.report(pi.log(), "--spend")["spend"]["calls"] == 1
