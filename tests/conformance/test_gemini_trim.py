"""Gemini CLI resumes what `ctxdu trim` writes."""

import json
import re
import shlex
from pathlib import Path

import pytest

from conformance.checks import assert_same_markers, marker, markers_in
from conformance.drivers.gemini import Gemini
from conformance.model import Reply
from support import write
from support.logs import gemini_records
from support.validity import assert_valid


def size(request):
    return len(request.text) // 4


def long_file(gemini, name):
    """The marker is in the middle, where no stub quotes it."""
    half = "the quick brown fox jumps over the lazy dog and runs on down the hill\n" * 200
    return gemini.read(write(gemini.project / f"{name}.txt", f"{half}{marker(name)}\n{half}"))


def item_with(gemini, log, name):
    return next(item.id for item in gemini.context(log).items() if marker(name) in item.text)


def trim(gemini, log, *flags):
    """What it prints, and the client's flags in the command that resumes the copy."""
    outcome = gemini.ctxdu("trim", log, "--json", *flags)
    assert outcome.returncode == 0, outcome.stderr
    printed = json.loads(outcome.stdout)
    words = shlex.split(printed["resume"])
    return printed, words[words.index("gemini") + 1 :]


def compress_at(gemini, tokens):
    path = gemini.home / ".gemini/settings.json"
    share = {"model": {"compressionThreshold": tokens / 1_048_576}}
    write(path, json.loads(path.read_text()) | share)


def test_a_full_session_goes_on_and_recalls_what_was_cut(tmp_path):
    with Gemini(tmp_path) as gemini:
        first = Reply(calls=(long_file(gemini, "old"), long_file(gemini, "pinned")), thinking="Hm.")
        later = [long_file(gemini, name) for name in "bcd"]
        *_, full = gemini.run(marker("ask"), [first, *later, marker("answer")])
        log = gemini.log()
        compress_at(gemini, size(full) - 2000)

        old, pinned = (item_with(gemini, log, name) for name in ("old", "pinned"))
        printed, flags = trim(gemini, log, "--drop", old, "--pin", pinned, "--budget", "28k")
        copy = Path(printed["path"])
        assert printed["resume"].startswith(f"cd {gemini.project} && gemini --resume ")
        assert gemini.report(copy)["used"] == pytest.approx(printed["after"], rel=0.02)
        assert item_with(gemini, copy, "pinned") == pinned

        def recall(request):
            command = re.search(r"ctxdu recall --id [\w/#-]+", request.text)[0]
            return gemini.shell(f"{command} | grep MARK")

        resumed, recalled = gemini.run(marker("again"), [recall, "Done."], *flags)
        assert_valid(resumed.body)
        assert "old" not in markers_in(resumed.text)
        assert {"ask", "pinned", "answer"} <= markers_in(resumed.text)
        saving = printed["before"] - printed["after"]
        assert size(full) - size(resumed) == pytest.approx(saving, rel=0.05)
        assert "old" in markers_in(recalled.text)
        assert_same_markers(gemini.context(copy), recalled)
        assert gemini.report(copy, "--spend")["spend"]["calls"] == 2


def test_a_copy_of_a_copy_after_a_compression_resumes_from_anywhere(tmp_path):
    with Gemini(tmp_path) as gemini:
        gemini.model.aside = lambda _: f"<state_snapshot>{marker('summary')}</state_snapshot>"
        gemini.run(marker("early"), [long_file(gemini, "gone"), marker("early-answer")])
        log = gemini.log()
        gemini.resume("/compress", log=log)
        reads = [long_file(gemini, name) for name in ("one", "two")]
        *_, full = gemini.resume(marker("ask"), [*reads, marker("answer")], log=log)
        assert "summary" in markers_in(full.text)

        printed, _ = trim(gemini, log, "--drop", item_with(gemini, log, "one"))
        first, second = Path(printed["path"]), gemini.project / "lean copy.jsonl"
        _, flags = trim(gemini, first, "--drop", item_with(gemini, first, "two"), "-o", second)
        [resumed] = gemini.run(marker("again"), ["Done."], *flags)
        assert_valid(resumed.body)
        expected = markers_in(full.text) - {"one", "two"} | {"answer", "again"}
        assert markers_in(resumed.text) == expected
        [imported] = [one for one in gemini.logs() if marker("again") in one.read_text()]
        assert_same_markers(gemini.context(imported), resumed)
        assert gemini.report(imported, "--spend")["spend"]["calls"] == 1


def test_a_copy_of_an_older_chat_resumes(tmp_path):
    with Gemini(tmp_path) as gemini:
        project = gemini.home / ".gemini/tmp/project"
        write(project / ".project_root", str(gemini.project))
        header, ask, _, call, _, answer = gemini_records()
        times = dict.fromkeys(("startTime", "lastUpdated"), "2025-01-01T00:00:00.000Z")
        chat = json.dumps(header | times | {"messages": [ask, call, answer]}, indent=2)
        log = write(project / "chats/session-old.json", chat)
        _, flags = trim(gemini, log, "--drop", "tool_results/c1")
        [resumed] = gemini.run(marker("again"), ["Done."], *flags)
        assert_valid(resumed.body)
        assert "ctxdu recall" in resumed.text
        assert "word " * 100 not in resumed.text
        [carried_on] = [one for one in gemini.logs() if marker("again") in one.read_text()]
        assert gemini.report(carried_on, "--spend")["spend"]["calls"] == 1
