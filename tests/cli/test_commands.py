import shlex
import subprocess
import sys

import pytest

from support import DEMO, assert_adds_up, items_of, prose, recount, write

PLANNER = DEMO / "release-planner"


def test_without_a_terminal_the_inspector_prints_the_report(ctxdu):
    assert ctxdu(PLANNER).out == ctxdu("report", PLANNER).out
    assert "working memory" in ctxdu("demo").out


def test_with_no_source_it_takes_the_context_file_here_and_says_so(ctxdu):
    write("ctxdu.yaml", "plan: [Begin]")
    outcome = ctxdu("bundle")
    assert (outcome.out, outcome.err) == ("## Execution Plan\n- Begin\n", "Reading ctxdu.yaml\n")


def test_the_report_agrees_with_the_bundle(ctxdu):
    report = ctxdu("report", PLANNER, "--json").json
    assert_adds_up(report)
    assert report["used"] > report["requested"] > report["budget"] >= report["fitted"]
    assert recount(ctxdu("bundle", PLANNER).out) == report["fitted"]


def test_check_fails_on_the_total_or_a_share_and_needs_a_limit(ctxdu):
    assert ctxdu("check", PLANNER, "--verbosity", "minimal").status == 0
    outcome = ctxdu("check", PLANNER, "--budget", "20k")
    assert outcome.status == 1
    assert "over budget: working_memory" in outcome.err
    outcome = ctxdu("check", write("a.txt", "words"))
    assert (outcome.status, "--budget" in outcome.err) == (2, True)


def test_pins_that_cannot_fit_are_named_and_exit_1(ctxdu):
    outcome = ctxdu("bundle", PLANNER, "--budget", "300", "--pin", "pdf-parser#2")
    assert (outcome.status, "did you mean" in outcome.err) == (2, True)
    outcome = ctxdu("bundle", PLANNER, "--budget", "300", "--pin", "working_memory/pdf-parser")
    assert outcome.status == 1
    assert f"{recount(outcome.out) - 300} tokens over the budget of 300" in outcome.err
    assert "pdf-parser (" in outcome.err


def test_compact_names_what_is_pinned_open_and_dropped(ctxdu):
    flags = "--pin working_memory/email-draft --drop working_memory/test-runner"
    outcome = ctxdu("compact", PLANNER, *shlex.split(flags))
    preserve, discard = outcome.out.split(" Discard: ")
    assert preserve.startswith('/compact focus="Preserve: ')
    assert all(name in preserve for name in ("email-draft", "Write the release notes"))
    assert "test-runner" in discard
    assert "Audit dependencies" not in preserve
    assert outcome.err.startswith("[Context: 14")


def test_a_bundle_never_overwrites_its_source(ctxdu):
    path = write("notes.md", prose(50))
    assert ctxdu("bundle", path, "--budget", "20", "-o", path).status == 2
    assert path.read_text() == prose(50)
    assert ctxdu("bundle", path, "-o", "out/b.md").out == ""
    assert path.with_name("out").joinpath("b.md").read_text() == prose(50)


def test_with_no_clipboard_the_bundle_is_printed(ctxdu):
    outcome = ctxdu("bundle", write("a.txt", "words"), "--copy")
    assert (outcome.status, outcome.out) == (0, "words")
    assert "Copied" not in outcome.err


def test_count(ctxdu):
    write("a", "hello world")
    write("b", "<|endoftext|>")
    assert ctxdu("count", "a").out == "2\n"
    assert ctxdu("count", "a", "b").out == "2 a\n7 b\n9 total\n"
    assert "estimate" in ctxdu("count", "a", "--model", "claude-opus-4-7").err
    piped = subprocess.run(
        [sys.executable, "-m", "ctxdu_tui", "count"], input=b"hi", capture_output=True
    )
    assert piped.stdout == b"1\n"


def test_hostile_content_is_plain_text(ctxdu):
    label = "[/bold] \x1b]0;title\x07 a|b <b> \ud800"
    path = write("c.json", {"working_memory": {label: "<|endoftext|>"}})
    assert "[/bold] ␛]0;title␇ a|b" in ctxdu("report", path).out
    assert r"␛\]0;title␇ a\|b \<b\>" in ctxdu("report", path, "--markdown").out
    assert items_of(ctxdu("report", path, "--json").json)[0]["label"] == label
    assert ctxdu("bundle", path).out.endswith("\ufffd: <|endoftext|>\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report gone.yaml", "gone.yaml: no such file"),
        ("report --budget lots", "such as 8000 or 8k"),
        ("report --budgt 5", "--budget"),
        (f"report {PLANNER} --share plans=5", "did you mean 'plan'"),
        (f"report {PLANNER} --pin pdf-parser", "could be any of"),
        ("report --paste", "clipboard is empty"),
    ],
)
def test_bad_usage_gets_one_line(ctxdu, arguments, message):
    outcome = ctxdu(*shlex.split(arguments))
    assert (outcome.status, outcome.err.count("\n"), message in outcome.err) == (2, 1, True)


def test_version_and_completion(ctxdu, monkeypatch):
    assert ctxdu("--version").out.startswith("ctxdu 0.")
    monkeypatch.setenv("_CTXDU_COMPLETE", "bash_complete")
    for line, expected in (("ctxdu rep", "report"), ("ctxdu report --verbosity m", "minimal")):
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
        done = subprocess.run([sys.executable, "-m", "ctxdu_tui"], capture_output=True, text=True)
        assert done.stdout == f"plain,{expected}\n"


def test_a_bundle_with_no_room_for_anything_says_so(ctxdu):
    outcome = ctxdu("bundle", write("a.json", {"plan": ["Ship the release"]}), "--budget", 1)
    assert (outcome.out.strip(), "the bundle is empty" in outcome.err) == ("", True)
