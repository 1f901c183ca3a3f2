"""Remakes what `ctxdu demo sessions` opens: `PYTHONPATH=tests python -m support.demo_sessions`.

It is a made-up home folder, in which scripted agents have been at work.
"""

import json
import random
import zipfile
from datetime import UTC, datetime, timedelta

from ctxdu.clients.claude_code.settings import project_name
from support import DEMO, recount
from support.logs import ClaudeLog, CodexLog, Log

ARCHIVE = DEMO / "sessions.zip"
NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
SECONDS_A_RECORD = 6
MINUTE, HOUR, DAY = 60, 3600, 86_400
BACK_FROM_A_PAUSE = "I am back. Go on with the webhooks."
PAUSE = 2 * HOUR
NOUNS = ("order", "invoice", "account", "cart", "token", "event", "shard", "region", "batch")


def code(functions):
    chance = random.Random(functions)
    return "".join(
        f"def {noun}_of_{other}(store, {other}):\n"
        f"    return store.{noun}s.find({other}_id={other}.id, limit=50)\n\n"
        for noun, other in (chance.sample(NOUNS, 2) for _ in range(functions))
    )


def passes(tests):
    return "".join(f"tests/test_{NOUNS[n % 9]}.py::test_case_{n} PASSED\n" for n in range(tests))


def table(rows):
    return json.dumps([{"id": n, "kind": NOUNS[n % 9], "state": "open"} for n in range(rows)])


def claude(project, title, request, model="claude-opus-4-6", **common):
    log = ClaudeLog(model=model, cwd=f"/srv/{project}", version="2.1.150", **common)
    if title:
        log.records.append({"type": "ai-title", "aiTitle": title})
    log.ask(request)
    return log


def work(log, paths, functions, command="pytest -v", tests=200):
    for number, path in enumerate(paths):
        log.read(path, code(functions + number), thinking=900)
        log.edit(path, thinking=400)
        log.use("Bash", {"command": command}, passes(tests + number))


def checkout():
    log = claude("shop", "Move checkout to the new payments API", "Move checkout to payments v2.")
    log.todos({"Port the client": "in_progress", "Port the webhooks": "pending"})
    log.read("openapi/payments.json", table(1100))
    work(log, ["checkout/client.py", "checkout/cart.py", "checkout/refunds.py"] * 3, 170, tests=330)
    log.ask(BACK_FROM_A_PAUSE)
    log.todos({"Port the client": "completed", "Port the webhooks": "in_progress"})
    log.read("checkout/webhooks.py", code(150))
    return log


def subagent(id, request, paths):
    log = claude("shop", "", request, "claude-haiku-4-5", isSidechain=True, agentId=id)
    for number, path in enumerate(paths):
        log.read(path, code(140 + number))
    log.say("Four places depend on it; they are listed above.")
    return log


def flaky_test():
    log = claude("search", "Find why the indexer test is flaky", "test_reindex fails now and then.")
    log.use("mcp__github__list_workflow_runs", {"repo": "search"}, table(900))
    log.use("mcp__github__get_job_logs", {"job": "4417"}, passes(700))
    work(log, ["indexer/queue.py", "indexer/worker.py"] * 2, 200, tests=380)
    log.say("Two workers took the same batch. The lease is now renewed before each write.")
    return log


def release_notes():
    log = claude("docs", "Write the 4.2 release notes", "Draft the notes.", "claude-sonnet-4-6")
    log.use("Skill", {"skill": "release-notes"}, "Launching skill: release-notes")
    steps = "Group the changes by label. " * 500
    log.ask(f"Base directory for this skill: /srv/skills/release-notes\n{steps}", isMeta=True)
    log.use("mcp__github__list_pull_requests", {"state": "merged"}, table(800))
    log.edit("CHANGELOG.md")
    log.say("The draft is in CHANGELOG.md.")
    return log


def local_model():
    log = claude("notes", "Tidy the import script", "Tidy import.py.", "my-local-model")
    work(log, ["import.py"], 90, tests=20)
    log.say("It is tidy, and the tests pass.")
    return log


def codex(project, request, commands, is_finished):
    log = CodexLog(cwd=f"/srv/{project}", id=f"{project}-1")
    log.ask(request)
    for command, output in commands:
        log.use("exec_command", {"cmd": command}, output, reasoning=500)
    if is_finished:
        reply = [{"type": "output_text", "text": "Done. Nothing else changed."}]
        log.add("response_item", {"type": "message", "role": "assistant", "content": reply})
        log.usage(10)
    return log


def gemini(request, paths):
    log = Log()
    log.records.append({"sessionId": "mobile-1", "projectHash": "mobile"})
    log.records.append({"id": "ask", "type": "user", "content": [{"text": request}]})
    size, cached = 9000, 0
    for number, path in enumerate([*paths, None]):
        tokens = {"input": size, "cached": cached, "output": 30}
        reply = {"id": f"r{number}", "type": "gemini", "model": "gemini-2.5-pro", "tokens": tokens}
        if path is None:
            log.records.append(reply | {"content": "Three screens lack labels."})
            break
        output = code(400 + number)
        answer = {"id": f"c{number}", "name": "read_file", "response": {"output": output}}
        call = {"id": f"c{number}", "name": "read_file", "args": {"file_path": path}}
        log.records.append(
            reply | {"toolCalls": [call | {"result": [{"functionResponse": answer}]}]}
        )
        size, cached = size + recount(output) + 40, size
    return log


def ends_a_pause(record):
    return record.get("message", {}).get("content") == BACK_FROM_A_PAUSE


def with_quota(log, used):
    """Each call takes one more percent of the week."""
    for record in log.records:
        if "info" in record.get("payload", {}):
            week = {"used_percent": used, "window_minutes": 10080, "resets_in_seconds": 60 * HOUR}
            record["payload"]["rate_limits"] = {"secondary": week}
            used += 1
    return log


def with_caching(log, name, lifetime="1h"):
    """Each call reads what the one before it sent, and writes the rest."""
    cached = 0
    prompts = {}
    for record in log.records:
        message = record.get("message", {})
        if ends_a_pause(record):
            cached = 0
        if usage := message.get("usage"):
            if message["id"] not in prompts:
                prompt = usage["cache_read_input_tokens"]
                prompts[message["id"]] = usage | {
                    "cache_read_input_tokens": cached,
                    "cache_creation_input_tokens": prompt - cached,
                    "cache_creation": {"ephemeral_1h_input_tokens": 0}
                    | {f"ephemeral_{lifetime}_input_tokens": prompt - cached},
                }
                cached = prompt
            message |= {"usage": prompts[message["id"]], "id": f"{name}-{message['id']}"}
        if usage := record.get("payload", {}).get("info", {}).get("last_token_usage"):
            usage["cached_input_tokens"] = cached
            cached = usage["input_tokens"]
    return log


def dated(log, seconds_ago):
    for number, record in enumerate(reversed(log.records)):
        moment = NOW - timedelta(seconds=seconds_ago + number * SECONDS_A_RECORD)
        record["timestamp"] = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
        seconds_ago += PAUSE if ends_a_pause(record) else 0
        for window in record.get("payload", {}).get("rate_limits", {}).values():
            window["resets_in_seconds"] += int((NOW - moment).total_seconds())
    return log.text()


def home():
    """Each file's text, by its path. Ages are set well inside the minute that they show as."""
    files = {}

    def add_claude(name, log, age, lifetime="1h"):
        folder = f".claude/projects/{project_name(log.common['cwd'])}"
        files[f"{folder}/{name}.jsonl"] = dated(with_caching(log, name, lifetime), age)

    def add_codex(name, log, age, quota_used):
        files[f".codex/sessions/2026/06/01/rollout-{name}.jsonl"] = dated(
            with_quota(with_caching(log, name), quota_used), age
        )

    add_claude("checkout", checkout(), 0)
    callers = subagent("a1", "Find every caller of charge()", ["orders/pay.py", "admin/retry.py"])
    add_claude("checkout/subagents/agent-a1", callers, 2 * MINUTE + 5, "5m")
    hooks = subagent("a2", "List the webhooks that we handle", ["checkout/webhooks.py"])
    add_claude("checkout/subagents/agent-a2", hooks, 7 * MINUTE + 5, "5m")
    add_claude("flaky", flaky_test(), 48 * MINUTE + 5)
    add_claude("notes", release_notes(), 3 * HOUR + 5)
    add_claude("import", local_model(), 2 * DAY + 5)
    add_claude("last-week", flaky_test(), 9 * DAY)
    plans = [("terraform plan", table(600 + number)) for number in range(9)]
    add_codex("infra", codex("infra", "Split the network module by region", plans, False), 0, 37)
    builds = [("cat Cargo.lock", table(900)), *[("cargo test", passes(500))] * 4]
    add_codex(
        "gateway", codex("gateway", "Upgrade the TLS library", builds, True), 21 * MINUTE + 5, 31
    )
    screens = gemini("Audit the screens for accessibility", ["Home.kt", "Cart.kt", "Pay.kt"] * 2)
    files[".gemini/tmp/mobile/chats/session-1.jsonl"] = dated(screens, DAY + 5)
    files[".gemini/tmp/mobile/.project_root"] = "/srv/mobile"
    files[".gemini/projects.json"] = json.dumps({"projects": {"/srv/mobile": "mobile"}})
    return files


if __name__ == "__main__":
    with zipfile.ZipFile(ARCHIVE, "w") as archive:
        for path, text in home().items():
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
