"""Gemini CLI's patches, what its compression keeps, and the user's switches."""

import hashlib
import json
from pathlib import Path

from ctxdu.clients.events import entries_in
from ctxdu.clients.gemini.log import GeminiReader
from ctxdu.clients.gemini.startup import load
from ctxdu.clients.startup.site import Site
from support import write

SNAPSHOT = "<state_snapshot>So far</state_snapshot>"


def turn(name, prompt, words=""):
    usage = {"model": "gemini-2.5-pro", "tokens": {"input": prompt, "output": 1}}
    return [
        {"id": name, "type": "user", "content": words or name},
        {"id": f"to-{name}", "type": "gemini", "content": "Yes", **usage},
    ]


def test_a_patch_edits_reorders_and_compresses():
    reader = GeminiReader()
    added = [{"id": "s", "type": "user", "content": SNAPSHOT}]
    patch = {
        "updates": [{"id": "two", "content": "edited"}],
        "removeIds": ["one", "to-one"],
        "orderIds": ["s", "two", "to-two"],
    }
    for record in [*turn("one", 900), *turn("two", 990), *added, {"$patch": patch}]:
        reader.feed(record)
    thread = reader.thread()
    before, after = ["one", "Yes", "two", "Yes"], [SNAPSHOT, "edited", "Yes"]
    assert [entry.text for entry in entries_in(thread.events)] == before + after
    assert (len(thread.compactions), len(thread.calls), thread.unknown) == (1, 2, {})


def test_compression_keeps_the_newest_part(ctxdu):
    records = [{"sessionId": "g", "projectHash": "h"}, *turn("one", 11_000)]
    records += turn("two", 515_000, "word " * 500_000)
    write("chat.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    verdict = ctxdu("report", "--json", "chat.jsonl").json["verdict"]
    assert 155_000 < verdict["size_after_compaction"] < 170_000


def test_consent_switches_and_merged_servers(home):
    project = Path("repo").resolve()
    for name in ("accepted", "new"):
        write(
            project / f".gemini/agents/{name}.md", f"---\nname: {name}\ndescription: Helps.\n---\n"
        )
    digest = hashlib.sha256((project / ".gemini/agents/accepted.md").read_bytes()).hexdigest()
    write(home / ".gemini/acknowledgments/agents.json", {str(project): {"accepted": digest}})
    write(project / ".gemini/skills/late/SKILL.md", "\n---\nname: late\ndescription: Late.\n---\n")
    servers = {"db": {"command": "db", "excludeTools": ["drop"]}, "Off": {"command": "off"}}
    write(home / ".gemini/extensions/x/gemini-extension.json", {"name": "x", "mcpServers": servers})
    write(home / ".gemini/settings.json", {"mcpServers": {"db": {"excludeTools": ["put"]}}})
    write(home / ".gemini/mcp-server-enablement.json", {"off": {"enabled": False}})
    startup = load(Site(folder=project, root=project, with_user=True))
    assert [listed.name for listed in startup.listing] == ["accepted"]
    (server,) = startup.servers.values()
    assert server.launch.words == ("db",)
    assert list(filter(server.is_hidden, ["drop", "get", "put"])) == ["drop", "put"]
