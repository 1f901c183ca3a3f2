"""Whatever a user typed arrives as theirs, however it starts and however long the log is."""

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.events import entries_in
from ctxdu.model.options import Options
from ctxdu.sources import load
from ctxdu.sources.transcript import follower
from support.logs import ClaudeLog, CodexLog

LOOKALIKES = [
    "<system-reminder> shows up in my output. Why?",
    "<ide_selection> is never closed",
    "<task-notification> needs a schema",
    "<bash-input> should be escaped",
    "[Request interrupted by user] keeps appearing. Why?",
    "Base directory for this skill: /a/b\nis the wrong one",
    "<image> tags are broken",
    "<user_context> is a bad name",
    "<skills_instructions> is too long",
    "# AGENTS.md instructions are being ignored",
    "Explain the heading ## My request for Codex: to me",
    "<session_context> is empty",
    "What is a <state_snapshot>?",
    "Drop the line --- Content from referenced files --- please",
    '{"a": 1} does not parse',
]


def claude(words):
    log = ClaudeLog()
    log.ask(words)
    return log.records


def codex(words):
    log = CodexLog()
    log.ask(words)
    return log.records


def opencode(*messages):
    return [{"info": {"id": "ses"}, "messages": list(messages)}]


RECORDS = {
    "claude-code": claude,
    "codex": codex,
    "gemini": lambda words: [{"type": "user", "id": "1", "content": words}],
    "opencode": lambda words: opencode({"type": "user", "id": "1", "text": words}),
    "pi": lambda words: [{"type": "message", "message": {"role": "user", "content": words}}],
}


@pytest.fixture
def thread_of(tmp_path):
    def read(client, records):
        reader = client_named(client).reader(tmp_path / "log.jsonl", None)
        for record in records:
            reader.feed(record)
        return reader.thread()

    return read


@pytest.mark.parametrize("client", RECORDS)
def test_a_message_that_starts_like_the_clients_own_is_a_request(thread_of, client):
    for words in LOOKALIKES:
        (entry,) = entries_in(thread_of(client, RECORDS[client](words)).events)
        assert (entry.kind, entry.typed or entry.text) == ("request", words)


def test_a_queued_message_may_start_with_a_tag_or_a_brace(thread_of):
    typed = ["<div> is not closed", '{"a": 1} does not parse']
    queue = [{"type": "queue-operation", "operation": "enqueue", "content": one} for one in typed]
    assert thread_of("claude-code", [*claude("Go"), *queue]).queued == typed


def test_opencode_gives_the_words_of_a_refusal_and_marks_commentary(thread_of):
    error = "The user rejected permission with the following feedback: Use pnpm."
    parts = [
        {"type": "text", "text": "Installing."},
        {"type": "tool", "tool": "bash", "state": {"status": "error", "error": error}},
    ]
    message = {"info": {"role": "assistant", "finish": "tool-calls"}, "parts": parts}
    reply, _, result = entries_in(thread_of("opencode", opencode(message)).events)
    assert (reply.is_commentary, result.typed) == (True, "Use pnpm.")


def test_gemini_gives_a_summary_bare_and_the_words_before_attached_files(thread_of):
    contents = [
        "<scratchpad>Hm.</scratchpad>\n<state_snapshot>So far</state_snapshot>",
        "Fix @a.py\n--- Content from referenced files ---\nx = 1",
    ]
    records = [{"type": "user", "content": content} for content in contents]
    summary, request = entries_in(thread_of("gemini", records).events)
    assert client_named("gemini").unwrapped(summary) == "So far"
    assert (request.kind, request.typed) == ("request", "Fix @a.py")


def test_the_part_of_a_long_log_that_is_not_read_gives_every_kind_of_message(monkeypatch):
    log = ClaudeLog()
    log.ask("Write a parser")
    log.read("a.py", "x = 1")
    log.attach("queued_command", prompt="And tests")
    log.say("Yes.")
    log.records.append({"type": "queue-operation", "operation": "enqueue", "content": "Be quick"})
    log.records.append({"type": "queue-operation", "operation": "remove"})
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nUse uv"
    log.use("Bash", {"command": "pip install"}, refusal, failed=True)
    asked = {"questions": [{"question": "Which?"}]}
    log.use(
        "AskUserQuestion",
        asked,
        "User has answered",
        toolUseResult={"answers": {"Which?": "The red"}},
    )
    log.say("Done.")
    log.ask("Now the docs")
    for _ in range(3):
        log.say("Done.")
        log.compact("So far")
    log.say("Done.")

    def said(**options):
        work = load(str(log.save()), Options(**options)).facts.work
        return [quote.text for quote in work.conversation if quote.is_the_users]

    expected = ["Write a parser", "And tests", "Be quick", "Use uv", "The red", "Now the docs"]
    assert said(history=True) == expected
    monkeypatch.setattr(follower, "_SMALLEST_LOG_TO_SKIP_IN", 0)
    monkeypatch.setattr(follower, "_LARGEST_QUICK_LOG", 0)
    assert said(quick_work=True) == expected
