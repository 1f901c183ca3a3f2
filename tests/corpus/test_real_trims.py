"""Every real transcript, trimmed, still makes a valid request."""

import pytest

from ctxdu.clients.events import entries_in
from ctxdu.pruning.thinking import binds_thinking
from ctxdu.sources.transcript.follower import whole_thread
from ctxdu.sources.transcript.ledger import window_start
from support import needs_corpus
from support.backtest import TRANSCRIPTS

pytestmark = needs_corpus

LOGS = sorted(
    path for name in ("claude-code", "codex") for path in TRANSCRIPTS.glob(f"{name}/*.jsonl")
)


def window_of(path):
    events = whole_thread(path).events
    return entries_in(events[window_start(events) :])


def outline(entries):
    return [(one.kind, one.call_id) for one in entries if one.kind != "thinking"]


def types_of(arguments):
    if isinstance(arguments, dict):
        return {key: type(value) for key, value in arguments.items()}
    return type(arguments)


def thinking_in(entries):
    return [one.text for one in entries if one.kind == "thinking"]


@pytest.mark.parametrize("path", LOGS, ids=lambda path: path.stem)
def test_the_copy_is_valid(ctxdu, path, tmp_path):
    copy = tmp_path / "copy.jsonl"
    outcome = ctxdu("trim", path, "-o", copy, "--json")
    if "cannot resume" in outcome.err and "subagent" in outcome.err:
        pytest.skip("a subagent's log has no session to resume")
    assert outcome.status == 0, outcome.err
    before, after = window_of(path), window_of(copy)

    assert outline(after) == outline(before)
    visible = ([one for one in entries if one.kind != "thinking"] for entries in (before, after))
    for old, new in zip(*visible, strict=True):
        if new.text != old.text:
            assert "ctxdu recall --id" in new.text
            assert not (old.kind == "request" or old.answers or old.is_interruption)
        if old.kind == "call":
            assert types_of(new.tool.arguments) == types_of(old.tool.arguments)

    report = ctxdu("report", copy, "--json").json
    model, thought, kept = report["transcript"]["model"], thinking_in(before), thinking_in(after)
    if "claude" not in (model or "claude"):
        assert kept == thought
    elif model and binds_thinking(model) and outcome.json["cuts"]:
        assert kept == []
    else:
        assert kept == thought[len(thought) - len(kept) :]
        said = [one.kind for one in before if one.kind in ("reply", "call")]
        if said[-1:] == ["call"]:
            asked = max((n for n, one in enumerate(before) if one.kind == "request"), default=0)
            assert len(kept) >= len(thinking_in(before[asked:]))
    assert report["used"] == pytest.approx(outcome.json["after"], rel=0.05)
