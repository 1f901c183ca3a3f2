"""Claude Code resumes what `ctxdu trim` writes.

The corpus is resumed too if the box can see it: add `--see ../shared/corpus`.
"""

import json
import re
import shlex
from pathlib import Path

import pytest

from conformance.checks import assert_same_markers, marker, markers_in
from conformance.drivers.claude_code import ClaudeCode, asks_for_summary, write
from conformance.model import Reply, Usage
from support import CORPUS, needs_corpus
from support.validity import assert_valid

RECALL = re.compile(r"ctxdu recall --id [\w/]+")
POINT = 100_000 - 33_000
"""Where it compacts with the smallest window that can be set."""


@pytest.fixture
def claude(tmp_path):
    with ClaudeCode(tmp_path) as driver:
        yield driver


def size(request):
    return len(request.text) // 4


def assert_valid_request(request):
    """The client sets the effort with a system message of its own, which may hold no text."""
    messages = [m for m in request.body["messages"] if m["content"] or "output_config" not in m]
    assert_valid(request.body | {"messages": messages})


def long_file(claude, name):
    """The marker is in the middle, where no stub quotes it."""
    half = "the quick brown fox jumps over the lazy dog and runs on down the hill\n" * 350
    return claude.read(write(claude.project / f"{name}.txt", f"{half}{marker(name)}\n{half}"))


def item_with(claude, log, name):
    return next(item.id for item in claude.context(log).items() if marker(name) in item.text)


def trim(claude, log, *flags):
    """What it prints, and the client's flags in the command that resumes the copy."""
    outcome = claude.ctxdu("trim", log, "--json", *flags)
    assert outcome.returncode == 0, outcome.stderr
    printed = json.loads(outcome.stdout)
    words = shlex.split(printed["resume"])
    return printed, words[words.index("claude") + 1 :]


def test_a_full_session_goes_on_and_recalls_what_was_cut(claude):
    first = Reply(calls=(long_file(claude, "old"), long_file(claude, "pinned")), thinking="Hm.")
    inner = [claude.delegate(marker("task")), marker("report")]
    later = [Reply(calls=(long_file(claude, name),), thinking="So.") for name in ("b", "c", "d")]
    *_, full = claude.run(marker("ask"), [first, *inner, *later, marker("answer")])
    log = claude.log()
    claude.configure({"autoCompactWindow": 100_000})
    assert size(full) > POINT

    old, pinned = (item_with(claude, log, name) for name in ("old", "pinned"))
    printed, flags = trim(claude, log, "--drop", old, "--pin", pinned, "--budget", "55k")
    copy = Path(printed["path"])
    assert claude.report(copy)["used"] == pytest.approx(printed["after"], rel=0.02)
    assert claude.report(copy, "--spend")["spend"]["calls"] == 0
    assert item_with(claude, copy, "pinned") == pinned

    def recall(request):
        blocks = (b for m in request.body["messages"] for b in m["content"] if isinstance(b, dict))
        stub = next(block["content"] for block in blocks if block["type"] == "tool_result")
        return claude.shell(f"{RECALL.search(stub)[0]} | grep MARK")

    resumed, recalled = claude.run(marker("again"), [recall, "Done."], *flags)
    assert not asks_for_summary(resumed)
    assert_valid_request(resumed)
    assert '"signature"' not in resumed.text
    assert "old" not in markers_in(resumed.text)
    assert {"ask", "pinned", "answer"} <= markers_in(resumed.text)
    saving = printed["before"] - printed["after"]
    assert size(full) - size(resumed) == pytest.approx(saving, rel=0.05)
    assert "old" in markers_in(recalled.text)

    assert_same_markers(claude.context(copy), recalled)
    report = claude.report(copy, "--spend")
    assert report["spend"]["calls"] == 2
    assert len(report["transcript"]["subagents"]) == 1


def test_a_copy_of_a_copy_after_a_compaction(claude):
    full = Reply(calls=(long_file(claude, "kept"),), thinking="Hm.", usage=Usage(input=990_000))
    claude.summary = marker("summary")
    reads = [long_file(claude, name) for name in ("one", "two")]
    claude.run(marker("ask"), [claude.shell("true"), full, *reads, marker("answer")])
    log = claude.log()

    printed, _ = trim(claude, log, "--drop", item_with(claude, log, "one"))
    first, second = Path(printed["path"]), claude.project / "lean copy.jsonl"
    _, flags = trim(claude, first, "--drop", item_with(claude, first, "two"), "-o", second)
    resumed, reread = claude.run(marker("again"), [reads[0], "Done."], *flags)
    assert_valid_request(resumed)
    assert markers_in(resumed.text) == {"summary", "kept", "answer", "again"}
    assert "one" in markers_in(reread.text), "the client took the stub for the file"


def test_an_attachment_is_cut_and_a_last_call_has_no_result(claude):
    write(claude.project / "notes.txt", "a line of notes\n" * 200 + marker("notes") + "\nend" * 200)
    last = Reply(calls=(claude.shell("true"),), thinking="Hm.")
    claude.run(f"{marker('ask')} @notes.txt", [claude.shell("true"), last, "Done."])
    log = claude.log()
    lines = log.read_text().splitlines(keepends=True)
    end = max(n for n, line in enumerate(lines) if "toolUseResult" in line)
    log.write_text("".join(lines[:end]) + lines[end][:50])

    _, flags = trim(claude, log, "--drop", item_with(claude, log, "notes"))
    [resumed] = claude.run(marker("again"), ["Done."], *flags)
    assert_valid_request(resumed)
    assert markers_in(resumed.text) == {"ask", "again"}
    assert "ctxdu recall" in resumed.text


def ten_transcripts():
    """Spread over the corpus's main conversations, among those long enough to trim."""
    paths = sorted(CORPUS.glob("transcripts/claude-code/*.jsonl"))
    long = [path for path in paths if path.stat().st_size > 200_000]
    main = [path for path in long if re.search(rb'"isSidechain": ?false', path.read_bytes())]
    return [main[len(main) * n // 10] for n in range(10)] if main else []


@needs_corpus
@pytest.mark.parametrize("path", ten_transcripts(), ids=lambda path: path.stem)
def test_a_real_transcript_resumes(claude, path):
    claude.configure({"disableAllHooks": True})
    printed, flags = trim(claude, path)
    assert printed["after"] < printed["before"]
    [request] = claude.run(marker("again"), ["Done."], *flags, "--strict-mcp-config")
    assert_valid_request(request)
    stubs = set(RECALL.findall(Path(printed["path"]).read_text()))
    assert stubs
    assert not [stub for stub in stubs if stub not in request.text]
