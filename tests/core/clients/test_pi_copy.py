"""Lean copies of pi's transcripts."""

from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.copying import Replacement, Resizing, Trimming, records_of
from ctxdu.clients.events import UnsupportedError, entries_in
from ctxdu.model.facts import Link
from support import write
from support.logs import Log

PI = client_named("pi")
USAGE = {"input": 1000, "cacheRead": 3000, "cacheWrite": 0, "output": 50}


class PiLog(Log):
    def __init__(self):
        super().__init__()
        self.records.append({"type": "session", "id": "s", "timestamp": "t", "cwd": "/app"})

    def add(self, type, **fields):
        number = len(self.records)
        parent = f"e{number - 1}" if number > 1 else None
        self.records.append({"type": type, "id": f"e{number}", "parentId": parent} | fields)

    def message(self, role, content, **fields):
        self.add("message", message={"role": role, "content": content} | fields)

    def step(self, call, model="gpt-5.5"):
        use = {"type": "toolCall", "id": call, "name": "read", "arguments": {"path": "cart.py"}}
        thinking = {"type": "thinking", "thinking": "an idea", "thinkingSignature": "signed"}
        self.message("assistant", [thinking, use], usage=dict(USAGE), model=model)
        self.message("toolResult", [{"type": "text", "text": "the cart"}], toolCallId=call)

    def thread(self):
        return thread_of(write("pi.jsonl", self.text()) or "pi.jsonl")


def thread_of(path):
    reader = PI.reader(Path(path), None)
    for record in records_of(Path(path)):
        reader.feed(record)
    return reader.thread()


def last(thread, kind):
    return [one for one in entries_in(thread.events) if one.kind == kind][-1]


def copy_of(thread, *replacements, resizings=()):
    trimming = Trimming(
        original=Link("pi.jsonl"), thread=thread, replacements=replacements, resizings=resizings
    )
    copy = PI.lean_copy(trimming)
    write(copy.path, copy.text)
    return copy


@pytest.fixture
def log(ctxdu):
    started = PiLog()
    started.message("user", '<skill name="mend" location="/s">How to mend</skill>\n\nThe cart')
    return started


def test_cuts_are_made_and_usage_shrinks_and_is_not_paid_for_again(log):
    log.step("call_1|fc_1")
    thread = log.thread()
    copy = copy_of(
        thread,
        Replacement(entry=last(thread, "instructions"), text="no skill"),
        Replacement(entry=last(thread, "thinking")),
        Replacement(entry=last(thread, "call"), arguments={"path": "c"}),
        Replacement(entry=last(thread, "result"), text="stub"),
        resizings=[Resizing(call=thread.calls[0], from_prompt=2000, from_output=10)],
    )
    read = thread_of(copy.path)
    assert [(one.id, one.kind) for one in entries_in(read.events)] == [
        (one.id, one.kind) for one in entries_in(thread.events) if one.kind != "thinking"
    ]
    assert "How to mend" not in copy.text
    assert "fc_1" not in copy.text
    assert last(read, "request").text == "The cart"
    assert last(read, "call").tool.arguments == {"path": "c"}
    assert last(read, "result").text == "stub"
    (call,) = read.calls
    assert (call.prompt, call.cache_read, call.output, call.is_inherited) == (2000, 1500, 40, True)
    assert read.original.path == str(Path("pi.jsonl").resolve())
    assert copy.path.parent.name == "--app--"


def test_a_message_that_an_extension_edited_is_cut_in_its_edit(log):
    log.step("call_1")
    log.add("context_edit", targetId="e3", replacement={"content": "as edited"})
    thread = log.thread()
    copy = copy_of(thread, Replacement(entry=last(thread, "result"), text="stub"))
    assert last(thread_of(copy.path), "result").text == "stub"


@pytest.mark.parametrize(("model", "left"), [("claude-fable-5-1", 0), ("gpt-5.5", 1)])
def test_thinking_that_came_after_the_preview_goes_if_it_is_bound(log, model, left):
    thread = log.thread()
    log.step("call_1", model)
    log.thread()
    copy = copy_of(thread, Replacement(entry=last(thread, "instructions"), text="no skill"))
    assert copy.text.count("signed") == left


def test_a_newer_form_is_refused(log):
    log.records[0]["version"] = 4
    with pytest.raises(UnsupportedError, match="version 4"):
        copy_of(log.thread())


def test_an_entry_has_the_time_of_its_record(log):
    log.records[1]["timestamp"] = "1970-01-01T00:01:00Z"
    assert last(log.thread(), "request").time == 60
