"""A client that exists only in this module works everywhere, once it is registered."""

import json
from pathlib import Path

import pytest

from ctxdu.clients import client_named, registered
from ctxdu.clients.discovery import found_file
from ctxdu.clients.events import Call, Entry, Thread
from ctxdu.clients.protocol import Client
from ctxdu.model.errors import CtxduError
from ctxdu.sources import Source
from ctxdu.sources.transcript.follower import transcripts_of
from support import assert_adds_up, items_of, write

REQUEST = "Rename the billing module everywhere"


class WrenReader:
    def __init__(self, fed):
        self.fed = fed
        self.events = []

    def feed(self, record):
        self.fed.append(record)
        id = str(len(self.events))
        if record["wren"] == "ask":
            self.events.append(Entry(id=id, kind="request", text=record["words"]))
        else:
            reply = Entry(id=id, kind="reply", text=record["words"])
            self.events.append(Call(prompt=record["sent"], output=10, response=[reply]))

    def thread(self):
        calls = [event for event in self.events if isinstance(event, Call)]
        last_call = calls[-1] if calls else None
        return Thread(client="wren", events=list(self.events), last_call=last_call, window=50_000)


class Wren(Client):
    name = "wren"
    title = "Wren"
    compact_command = "/squash"

    def __init__(self):
        super().__init__()
        self.fed = []

    def recognises(self, record):
        return "wren" in record

    def reader(self, path, session):
        return WrenReader(self.fed)

    def transcripts(self, folder):
        for path in Path.home().glob(f".wren/{folder.name if folder else '*'}/*.jsonl"):
            yield from found_file(path, self.name)


def turn(request, sent):
    records = [{"wren": "ask", "words": request}, {"wren": "say", "words": "Done", "sent": sent}]
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def log(home):
    with registered(Wren()):
        yield write(home / ".wren" / Path.cwd().name / "chat.jsonl", turn(REQUEST, 5000))


def test_it_is_discovered(log, home, ctxdu):
    elsewhere = write(home / ".wren/elsewhere/chat.jsonl", turn("Other work", 100))
    [found] = transcripts_of(Path())
    assert found.link.path == str(log)
    row = ctxdu("sessions", "--json", "--filter", REQUEST).json["sessions"][0]
    assert (row["title"], row["reported"] / row["window"]) == (REQUEST, 0.1)
    assert {one.link.path for one in transcripts_of(None)} == {str(log), str(elsewhere)}
    assert ctxdu("report", "--json").json["transcript"]["client"] == "wren"


def test_it_is_reported_with_none_of_another_clients_rules(log, ctxdu, monkeypatch):
    monkeypatch.setenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "10")
    report = ctxdu("report", log, "--json").json
    assert_adds_up(report)
    assert (report["used"], report["budget"]) == (5010, 50_000)
    assert items_of(report, "conversation")[0]["label"] == f"You: {REQUEST}"


def test_it_is_followed_without_reading_a_line_twice(log):
    source = Source(str(log))
    assert source.load().facts.usage.used == 5010
    with log.open("a") as stream:
        stream.write(turn("And the tests", 5020))
    assert source.load().facts.usage.used == 5030
    assert len(client_named("wren").fed) == 4


def test_it_is_handed_off(log, ctxdu):
    handoff = ctxdu("bundle", log)
    assert handoff.status == 0
    assert REQUEST in handoff.out


def test_its_compaction_is_described_in_its_own_terms(log, ctxdu):
    outcome = ctxdu("compact", log)
    assert outcome.status == 0
    facts = Source(str(log)).load().facts.transcript
    assert (facts.client_title, facts.compact_command) == ("Wren", "/squash")
    assert not facts.compact_takes_text
    assert "Wren" in outcome.err
    assert "auto memory" not in outcome.err


def test_a_client_that_leaves_out_something_required_cannot_be_made():
    class Untitled(Wren):
        title = ""

    class Unreadable(Client):
        name = title = compact_command = "x"

    with pytest.raises(TypeError, match="title"):
        Untitled()
    with pytest.raises(TypeError, match="reader"):
        Unreadable()


def test_an_unknown_client_is_an_error():
    with pytest.raises(CtxduError, match="unknown client 'wren'"):
        client_named("wren")
