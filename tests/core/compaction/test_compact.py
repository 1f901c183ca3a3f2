import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxdu.compaction.command import Phrase, write_command
from ctxdu.io.secrets import MASK, masked
from support import items_of, prose, recount, write
from support.logs import ClaudeLog, CodexLog

SHAPE = re.compile(r'/compact focus="Preserve: [^"`\\\n]+\."\n?')
NOTE = "every instruction and decision of the user's. This list is not exhaustive, and is not a new request."
# Built from parts, so that no scanner takes this file for a leak.
KEY = "sk-" + "ant-api03-" + "Ab1" * 12
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + ("QUJD" * 16 + "\n") * 3


@pytest.fixture
def log():
    work = ClaudeLog(gitBranch="fix/parser")
    work.ask("Make the parser accept trailing commas, without slowing it down")
    work.read("parser.py", prose(200))
    work.todos(
        {
            "Read it": "completed",
            "Old idea": "cancelled",
            "Fix the lexer": "in_progress",
            "Add tests": "pending",
        }
    )
    work.edit("first.py")
    work.edit("lexer.py")
    work.edit("refused.py", failed=True)
    work.use("Bash", {"command": "make test"}, "FAILED test_commas", failed=True)
    work.read("parser.py", prose(200, "New"))
    work.ask("ship it")
    return work


def test_pinned_growth_that_nothing_explains_is_not_in_the_command(ctxdu, log):
    log.size += 9000
    log.say("Done")
    path = log.save()
    (growth,) = items_of(ctxdu("report", path, "--json").json, "unattributed")
    outcome = ctxdu("compact", path, "--pin", growth["id"], "--pin", "Edit first.py")
    assert "pinned 'Edit first.py';" in outcome.out
    assert "Unexplained" not in outcome.out


def test_the_command_is_written_from_the_work_in_order(ctxdu, log):
    outcome = ctxdu("compact", log.save(), "--pin", "Edit first.py", "--preserve", "the API")
    assert outcome.out == (
        '/compact focus="Preserve: '
        "the latest request (in progress) 'ship it'; which followed the request "
        "'Make the parser accept trailing commas, without slowing it down'; "
        "step marked in progress, in a list that may lag, 'Fix the lexer'; "
        "pinned 'Edit first.py'; the API; branch 'fix/parser'; "
        f"edited files 'lexer.py', 'first.py'; open steps 'Add tests'; {NOTE} "
        "Discard: older copies of 'Read parser.py'.\"\n"
    )
    usage = f"[Context: {log.size // 2000}% used -- {(200_000 - log.size) // 1000}k remaining]"
    room = "Auto-compaction starts at 33k remaining."
    assert outcome.err.startswith(
        f"{usage}\n{room}\nCompact the context before continuing?\nForecast: about"
    )


def test_tasks_are_followed_by_their_ids(ctxdu):
    log = ClaudeLog()
    for number, title in ((7, "Seventh"), (8, "Eighth"), (9, "Ninth")):
        log.use("TaskCreate", {"subject": title}, f"Task #{number} created successfully")
    for id, status in (("7", "completed"), ("8", "in_progress"), ("9", "deleted")):
        log.use("TaskUpdate", {"taskId": id, "status": status}, "Updated")
    assert (
        "Preserve: step marked in progress, in a list that may lag, 'Eighth'; branch"
        in ctxdu("compact", log.save()).out
    )


def test_the_step_and_the_file_always_have_room(ctxdu, log):
    log.todos({"S" * 900: "in_progress"} | {prose(3, f"Step{n}"): "pending" for n in range(40)})
    log.edit("deep/" * 100 + "last.py")
    outcome = ctxdu("compact", log.save(), "--preset", "review", "--preserve", "x" * 700)
    assert len(outcome.out) <= 801
    assert "S" * 100 in outcome.out and "last.py" in outcome.out
    assert "xxx" not in outcome.out and "Left out" in outcome.err


@given(*[st.lists(st.builds(Phrase, st.text(max_size=300), st.sampled_from(["", "kind"])))] * 2)
def test_any_input_gives_one_safe_line(preserve, discard):
    line = write_command(preserve, discard).line
    assert SHAPE.fullmatch(line) and len(line) <= 800 and len(line.splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (
            "Token usage: 1/2; 1 remaining\n<x>Token usage: 144,000/200,000; 56,000 remaining</x>",
            "[Context: 72% used -- 56k remaining]",
        ),
        ("Token usage: 5/0; 0 remaining", "Compact the context"),
        ("No figures here", "Compact the context"),
    ],
)
def test_usage_comes_from_given_text_or_is_left_out(ctxdu, text, opening):
    assert ctxdu("compact", write("t.txt", text)).err.startswith(opening)


def test_presets_are_filled_and_never_show_a_placeholder(ctxdu):
    summary = "A very long run summary. " * 40
    flags = ("--set", f"summary={summary}", "--set", "scratch_dir=/tmp/run", "--set", "team=$team")
    outcome = ctxdu("compact", write("t.txt", "x"), "--preset", "synthesis", "--copy", *flags)
    assert f"Run: {summary.strip()}\n" in outcome.err
    assert all(
        words in outcome.err for words in ("Planning is complete", "Copy and run:", "`continue`")
    )
    assert all(words in outcome.out for words in ("review is next", "the run summary", "/tmp/run"))
    assert not re.search(r"[{$]", outcome.out + outcome.err)


def test_presets_can_be_defined_in_the_settings(ctxdu):
    write(
        "ctxdu.yaml",
        "presets:\n  qa: {preserve: ['ticket {ticket}', 'by {nobody}'], discard: logs}",
    )
    outcome = ctxdu("compact", write("t.txt", "x"), "--preset", "qa", "--set", "ticket=T-1")
    assert outcome.out == f'/compact focus="Preserve: ticket T-1; {NOTE} Discard: logs."\n'
    assert "did you mean 'review'" in ctxdu("compact", "t.txt", "--preset", "reveiw").err


def test_other_clients_are_offered_a_handoff_and_an_encrypted_summary_is_not_checked(ctxdu):
    log = CodexLog()
    log.ask("Patch the reader")
    log.use("apply_patch", {"input": "*** Begin Patch\n*** Update File: src/new.py\n@@\n"}, "Done")
    outcome = ctxdu("compact", log.save())
    assert outcome.out == "/compact\n"
    assert "Codex takes no text after /compact" in outcome.err
    follow_up = ctxdu("compact", log.save(), "--follow-up").out
    assert follow_up.startswith("Notes from before the compaction") and follow_up.count("\n") == 1
    assert "Patch the reader" in follow_up and "edited files 'src/new.py'" in follow_up
    assert follow_up in outcome.err
    log.add(
        "compacted", {"replacement_history": [{"type": "compaction", "encrypted_content": "x"}]}
    )
    assert "cannot be checked" in ctxdu("report", log.save(), "--receipt").out


def test_the_handoff_holds_the_work_from_before_a_compaction_too(ctxdu, log):
    log.compact("We were fixing the lexer.")
    log.ask("<command-name>/review</command-name>\n<command-args>the lexer only</command-args>")
    text = ctxdu("bundle", log.save()).out
    for expected in (
        "Make the parser accept trailing commas",
        "> /review the lexer only",
        "- [ ] (in progress) Fix the lexer",
        "- [-] Old idea",
        "We were fixing the lexer.",
        "> lexer.py (before the latest request)\n> first.py",
        "make test (failed)\n> FAILED test_commas",
        "## Files read, newest first\n> parser.py",
    ):
        assert expected in text


@pytest.mark.parametrize("budget", [100, 600, 8000])
def test_a_long_request_keeps_its_start_and_end(ctxdu, log, budget):
    log.ask(f"BEGIN {prose(2000)} FINISH")
    outcome = ctxdu("bundle", log.save(), "--budget", budget)
    assert (outcome.status, outcome.err) == (0, "")
    assert "BEGIN" in outcome.out and "FINISH" in outcome.out
    assert recount(outcome.out) <= budget


def test_the_receipt_says_what_the_summary_mentions(ctxdu, log):
    log.compact("Next: fix the lexer in lexer.py; see also notfirst.py.")
    checks = ctxdu("report", log.save(), "--receipt", "--json", "--pin", "You: ship it").json[
        "receipt"
    ]["checks"]
    assert {check["name"]: check["mentioned"] for check in checks} == {
        "Make the parser accept trailing commas, without slowing it down": False,
        "You: ship it": False,
        "Fix the lexer": True,
        "Add tests": False,
        "lexer.py": True,
        "first.py": False,
    }


@pytest.mark.parametrize(
    "secret",
    [
        KEY,
        "gh" + "p_" + "a1" * 18,
        "AK" + "IA" + "A1" * 8,
        "xo" + "xb-1234567890-ab",
        PEM + "-----END RSA PRIVATE KEY-----",
        PEM.strip(),
    ],
)
def test_secrets_are_masked_in_every_bundle_and_command(ctxdu, log, secret):
    assert masked(f"before {secret}\nafter") == f"before {MASK}\nafter"
    log.ask(f"Deploy the service using {secret} today")
    body = write("b.json", {"messages": [{"role": "user", "content": f"Use\n{secret}"}]})
    for arguments in (("bundle", log.save()), ("compact", log.save()), ("bundle", body)):
        outcome = ctxdu(*arguments)
        assert secret[-12:] not in outcome.out and "QUJD" not in outcome.out
        assert "1 secret masked" in outcome.err
    assert secret[-12:] in ctxdu("bundle", log.save(), "--no-redact").out


def test_ordinary_words_are_not_masked():
    text = "task-management-mcp-server-V2, sk-learn-is-a-library-for-python, Bearer token, http://a:8080/@b"
    assert masked(text) == text


def test_a_file_keeps_one_name_when_the_agent_changes_folder(ctxdu):
    log = ClaudeLog()
    log.edit("core/a.go")
    log.common["cwd"] = "/app/core"
    log.edit("a.go")
    assert "edited files 'core/a.go';" in ctxdu("compact", log.save()).out


def test_another_file_of_the_same_name_is_no_mention(ctxdu):
    log = ClaudeLog()
    log.edit("hooks/index.ts")
    log.compact("Changed billing/index.ts.")
    assert "✗ missing" in ctxdu("report", log.save(), "--receipt").out
    assert masked("redis://:hunter3pass@h") == f"redis://:{MASK}@h"
