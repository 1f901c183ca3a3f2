import json
import re

from support import write
from support.logs import ClaudeLog, CodexLog, Log
from support.tmux import CTXDU, eventually

TITLES = ("Alpha", "Bravo", "Charlie")


class Agents:
    """Three clients, each adding to its own transcript. Sizes are shares of its room."""

    def __init__(self, home):
        self.claude = ClaudeLog(cwd="/srv/one")
        self.claude.ask("Alpha")
        self.codex = CodexLog(cwd="/srv/two")
        self.codex.ask("Bravo")
        self.gemini = Log()
        self.gemini.records += [
            {"sessionId": "g1", "projectHash": "h"},
            {"id": "a", "type": "user", "content": [{"text": "Charlie"}]},
        ]
        self._paths = {
            self.claude: write(home / ".claude/projects/-srv-one/a.jsonl", ""),
            self.codex: write(home / ".codex/sessions/2026/01/02/rollout-1.jsonl", ""),
            self.gemini: write(home / ".gemini/tmp/h/chats/session-1.jsonl", ""),
        }

    def grow_claude(self, share):
        self.claude.size = int(167_000 * share)
        self.claude.say("More")
        self._append(self.claude)

    def grow_codex(self, share):
        self.codex.size = int(244_800 * share)
        self.codex.usage(10)
        self._append(self.codex)

    def grow_gemini(self, share):
        reply = {"id": str(share), "type": "gemini", "model": "gemini-2.5-pro", "content": "More"}
        self.gemini.records.append(reply | {"tokens": {"input": int(524_288 * share), "output": 9}})
        self._append(self.gemini)

    def _append(self, log):
        path = self._paths[log]
        written = path.read_text().count("\n")
        with path.open("a") as stream:
            stream.writelines(json.dumps(record) + "\n" for record in log.records[written:])


def wait_for_rows(tmux, **expected):
    """Each title with its percentage, from the top down."""

    def rows():
        found = re.findall(rf"({'|'.join(TITLES)}) .* (\d+)% ", tmux.screen())
        return [(title, int(percent)) for title, percent in found]

    assert eventually(lambda: rows() == list(expected.items())), tmux.screen()


def test_three_growing_transcripts_of_different_clients_update_and_reorder(tmux, home):
    agents = Agents(home)
    agents.grow_claude(0.305)
    agents.grow_codex(0.205)
    agents.grow_gemini(0.105)
    tmux.start(f"{CTXDU} sessions")
    wait_for_rows(tmux, Alpha=30, Bravo=20, Charlie=10)

    agents.grow_codex(0.925)
    wait_for_rows(tmux, Bravo=92, Alpha=30, Charlie=10)
    agents.grow_gemini(0.955)
    wait_for_rows(tmux, Charlie=95, Bravo=92, Alpha=30)
    assert re.search("▌.*Alpha", tmux.screen())
    agents.grow_claude(0.985)
    wait_for_rows(tmux, Alpha=98, Charlie=95, Bravo=92)

    tmux.press("Enter")
    tmux.wait_for("Component")
    tmux.press("Escape")
    tmux.wait_for("3 need room")
    tmux.press("q")
    tmux.wait_for("exit=0")


def test_the_demo_runs(tmux):
    tmux.start(f"{CTXDU} demo sessions", (80, 24))
    tmux.wait_for("7 sessions")
    tmux.press("q")
    tmux.wait_for("exit=0")
