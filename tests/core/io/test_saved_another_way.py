"""Logs, exports and settings give the same items and figures however they were saved."""

import json
import re

import pytest

from support import DEMO, items_of, prose, write
from support.histories import Call, Turn, parts
from support.logs import ClaudeLog, CodexLog

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-32 without a mark": lambda text: text.encode("utf-32-le"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def indented(data):
    return json.dumps(data, indent=1, ensure_ascii=False)


def worked(log):
    log.ask("Café?")
    log.use("Bash", {"command": "ls"}, prose(9))
    return log


def codex_fork():
    base = worked(CodexLog(id="a"))
    end = {"thread_id": "a", "end_ordinal_exclusive": len(base.records)}
    fork = CodexLog(id="b", history_base=end | {"end_byte_offset": len(base.text())})
    fork.size = base.size
    fork.total = base.total
    for ordinal, record in enumerate(base.records + worked(fork).records):
        record["ordinal"] = ordinal
    return {f"{DAY}/rollout-1-a.jsonl": base.text(), f"{DAY}/rollout-2-b.jsonl": fork.text()}


DAY = "codex/sessions/2026/01/02"
HISTORY = parts([Turn(calls=(Call("c", "read", {"path": "café"}, prose(9)),))])
SPAN = {"attributes": [{"key": "gen_ai.input.messages", "value": {"stringValue": json.dumps(HISTORY)}}]}  # fmt: skip
OTLP = {"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}]}]}
REPLY = [{"type": "text", "text": "Done"}]
PI = lines(
    {"type": "session", "id": "s", "timestamp": "t", "cwd": "/app"},
    {"type": "message", "id": "1", "parentId": None, "message": {"role": "user", "content": "Café"}},
    {"type": "message", "id": "2", "parentId": "1",
     "message": {"role": "assistant", "content": REPLY, "usage": {"input": 900, "output": 5}}},
)  # fmt: skip
OPENCODE = {
    "info": {"id": "ses_1", "location": {"directory": "/app"}},
    "messages": [
        {"id": "1", "type": "user", "text": "Café"},
        {"id": "2", "type": "assistant", "tokens": {"input": 900, "output": 5}, "content": REPLY},
    ],
}
TOOLS = {"tools": [{"name": "query", "description": "Café", "inputSchema": {"type": "object"}}]}
CHANGE = "openspec/changes/add-export"
# kind: its files, the arguments that open them, and a word that only a true reading gives
KINDS = {
    "trace": ({"t.jsonl": (DEMO / "agent-loop/trace.jsonl").read_text("utf-8")}, "t.jsonl", "kubectl"),
    "history": ({"h.json": indented(HISTORY)}, "h.json", "result: read"),
    "otlp": ({"o.jsonl": lines(OTLP, OTLP)}, "o.jsonl", "result: read"),
    "pi": ({"pi.jsonl": PI}, "pi.jsonl", "conversation"),
    "opencode 2": ({"e.json": indented(OPENCODE)}, "e.json", "conversation"),
    "codex fork": (codex_fork(), f"{DAY}/rollout-2-b.jsonl", "tool_results"),
    "tool list and settings": ({
        ".mcp.json": indented({"mcpServers": {"db": {"command": "db"}}}),
        ".ctxdu/mcp/db.json": indented(TOOLS),
        ".claude/settings.json": indented({"env": {"ENABLE_TOOL_SEARCH": "false"}}),
    }, ".", "query"),
    "toml": ({".codex/config.toml": 'project_doc_fallback_filenames = ["R.md"]\n', "R.md": "Run the tests."},
             ". --client codex", "R.md"),
    "openspec and tsconfig": ({
        f"{CHANGE}/proposal.md": "## Why\nAccountants ask.\n",
        f"{CHANGE}/specs/a/spec.md": "## ADDED Requirements\n### Requirement: Export\nIt SHALL.\n",
        f"{CHANGE}/tasks.md": "## 1. Work\n- [ ] 1.1 Write the Export in `web/page.ts`\n",
        "tsconfig.json": '{\n// Aliases\n"compilerOptions": {"paths": {"#/*": ["lib/*"]}}}\n',
        "web/page.ts": "import { connect } from '#/db'\n",
        "lib/db.ts": "export function connect(url: string) { return open(url) }\n",
    }, ". --task 1.1", "lib/db.ts"),
    "gitignore": ({
        ".gitignore": "hidden/\nb.md\n",
        "ctxdu.yaml": 'task: Read\ninput: "**/*.md"\n',
        "a.md": "Shown", "b.md": "Not shown", "hidden/c.md": "Not shown",
    }, ".", "left out 1 file"),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_a_report(ctxdu, kind):
    texts, arguments, word = KINDS[kind]

    def read(save):
        for name, text in texts.items():
            is_sent_as_it_is = name.endswith((".md", ".ts"))
            write(name, text if is_sent_as_it_is and save is FORMS["blank lines"] else save(text))
        outcome = ctxdu("report", *arguments.split(), "--json")
        assert word in outcome.out, outcome.err
        rows = [(item["id"], item["tokens"]) for item in items_of(outcome.json)]
        return outcome.json["kind"], rows, outcome.json["warnings"]

    clean = read(str.encode)
    assert {form: read(save) for form, save in FORMS.items()} == dict.fromkeys(FORMS, clean)


def test_the_list_of_sessions(ctxdu, home):
    texts = {
        ".claude/projects/-app/s.jsonl": worked(ClaudeLog()).text(),
        ".codex/sessions/2026/01/02/rollout-1-a.jsonl": worked(CodexLog(id="a")).text(),
        ".pi/agent/sessions/--app--/s.jsonl": PI,
    }

    def read(save):
        for name, text in texts.items():
            write(home / name, save(text))
        rows = ctxdu("sessions", "--since", "all", "--json").json["sessions"]
        return sorted([row[key] for key in ("client", "title", "reported", "cwd")] for row in rows)

    clean = read(str.encode)
    assert len(clean) == len(texts)
    assert {form: read(save) for form, save in FORMS.items()} == dict.fromkeys(FORMS, clean)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("codex fork", r'(ordinal\w*|offset)": (\d+)', r'\1": "\2"'),
        ("codex fork", r'(ordinal\w*|offset)": (\d+)', r'\1": \2.0'),
        ("openspec and tsconfig", r"- \[ \] 1.1 ", "-\u00a0[\u00a0]\u00a01.1\u00a0"),
    ],
)
def test_numbers_and_spaces_spelled_another_way(ctxdu, kind, old, new):
    texts, arguments, _ = KINDS[kind]
    reports = []
    for change in (str, lambda text: re.sub(old, new, text)):
        for name, text in texts.items():
            write(name, change(text))
        reports.append(items_of(ctxdu("report", *arguments.split(), "--json").json))
    assert reports[0] == reports[1]
