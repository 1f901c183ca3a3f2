"""Builds the large inputs."""

import json
import random
import re
import shutil
import string
import sysconfig
from pathlib import Path

from support import CORPUS, prose, write
from support.logs import ClaudeLog, CodexLog, tool_use

SEED = CORPUS / "transcripts" / "claude-code" / "cc-2.1.39-6aed0d56.jsonl"
_IDS = re.compile(r'"(?:[0-9a-f]{8}(?=-[0-9a-f]{4}-)|(?:msg|toolu|req)_\w{8})')


def chained(path, megabytes):
    """Copies of a real transcript with fresh ids, each continuing from the one before."""
    text, leaf = SEED.read_text(), None
    with path.open("w") as out:
        for copy in range(max(1, round(megabytes * 1e6 / len(text)))):
            fresh = _IDS.sub(lambda match, copy=copy: f"{match[0][:-3]}{copy:03x}", text)
            if leaf:
                fresh = fresh.replace('"parentUuid":null', f'"parentUuid":"{leaf}"', 1)
            out.write(fresh)
            records = map(json.loads, reversed(fresh.strip().split("\n")))
            leaf = next(record["uuid"] for record in records if "uuid" in record)
    return path


def add_turn(path, text="One more turn"):
    with path.open("rb") as stream:
        stream.seek(-min(200_000, path.stat().st_size), 2)
        records = map(json.loads, reversed(stream.read().strip().split(b"\n")[1:]))
        leaf = next(record["uuid"] for record in records if "uuid" in record)
    block = tool_use(f"t{leaf}"[-30:], "Bash", {"command": text})
    usage = {"input_tokens": 80_000 + path.stat().st_size % 9973, "output_tokens": 50}
    message = {"id": leaf, "model": "claude-opus-4-6", "content": [block], "usage": usage}
    with path.open("a") as out:
        out.write(
            json.dumps(
                {"type": "assistant", "uuid": f"{leaf}+", "parentUuid": leaf, "message": message}
            )
            + "\n"
        )


def _python_sources():
    root = Path(sysconfig.get_path("stdlib"))
    return [
        path
        for package in ("asyncio", "email", "logging", "http", "xml")
        for path in sorted((root / package).rglob("*.py"))
    ]


def uncompacted(path, tokens):
    """One window of real code, read in pieces."""
    log, text = ClaudeLog("claude-opus-4-7"), "".join(p.read_text() for p in _python_sources())
    log.count = lambda words: len(words) // 3
    log.ask("Read everything")
    while log.size < tokens:
        number = len(log.records)
        log.read(f"{number}.py", f"# {number}\n" + text[number * 997 % 1_000_000 :][:4500])
    log.say("Done")
    return log.save(path)


def _code(characters):
    text = "".join(path.read_text() for path in _python_sources())
    return (text * (characters // len(text) + 1))[:characters]


def one_result(path, characters):
    """No call has measured it yet, so it must be counted."""
    log = ClaudeLog("claude-opus-4-7")
    log.count = lambda words: len(words) // 3
    log.ask("Read the dump")
    log.read("dump.txt", _code(characters))
    return log.save(path)


def anthropic_request(path, characters):
    messages = [{"role": "user", "content": "Read everything"}]
    text = _code(characters)
    for start in range(0, characters, 4500):
        call = tool_use(f"t{start}", "read", {"path": f"{start}.py"})
        content = text[start : start + 4500]
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": content}
        messages.append({"role": "assistant", "content": [call]})
        messages.append({"role": "user", "content": [result]})
    return write(path, {"model": "claude-opus-4-6", "max_tokens": 1000, "messages": messages})


def server_log(path, megabytes, *, has_pattern):
    dice = random.Random(0)
    words = ["".join(dice.choices(string.ascii_lowercase, k=6)) for _ in range(5000)]
    with path.open("w") as out:
        written = 0
        while written < megabytes * 1e6:
            if has_pattern:
                request = f"id={dice.getrandbits(48):x} path=/api/items/{dice.randrange(99_999)}"
                message = f"handled request {request} status=200 in {dice.randrange(900)}ms"
            else:
                message = " ".join(dice.choices(words, k=dice.randrange(6, 20)))
            written += out.write(f"2026-03-01T12:00:{dice.randrange(60):02}Z INFO {message}\n")
    return path


def table(path, megabytes):
    dice = random.Random(0)

    def row(number):
        return {
            "id": number,
            "name": f"user {dice.getrandbits(32):x}",
            "email": f"u{number}@example.com",
            "tags": ["a", "b"],
            "score": dice.random(),
            "address": {"city": "Paris", "zip": dice.randrange(99_999)},
        }

    rows = megabytes * 1_000_000 // len(json.dumps(row(100_000)))
    return write(path, json.dumps({"items": list(map(row, range(rows)))}))


def rollout(path, calls):
    log = CodexLog()
    for number in range(calls):
        log.use("exec_command", {"cmd": f"step {number}"}, prose(12, f"Run {number}"))
    return log.save(path)


def task_folder(folder, size):
    names = []
    while size > 0:
        for source in _python_sources():
            if size > 0:
                names.append(f"src/{len(names)}_{source.name}")
                size -= (
                    write(folder / names[-1], source.read_text() + f"# {len(names)}\n")
                    .stat()
                    .st_size
                )
    write(
        folder / ".tickets/t-1.md",
        f"---\nid: t-1\nstatus: open\nfiles-touched: {names}\n---\n# Tidy up\n",
    )
    return folder


def context_file(folder, results):
    lines = (
        json.dumps({"skill_id": f"step-{n}", "success": True, "result": prose(6, f"Row {n}")})
        for n in range(results)
    )
    write(folder / "results.jsonl", "\n".join(lines) + "\n")
    return write(folder / "ctxdu.yaml", "working_memory: results.jsonl\n")


def document(path, sections):
    return write(
        path,
        "".join(
            f"## Part {n}\n\n{prose(5, f'Lead {n}')}\n\n{prose(9, f'More {n}')}\n\n"
            for n in range(sections)
        ),
    )


def request(path, turns):
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": prose(15, f"Turn {n}")}
        for n in range(turns)
    ]
    return write(path, {"model": "gpt-4o", "messages": messages})


def project(folder, skills):
    document(folder / "AGENTS.md", skills // 10)
    for n in range(skills):
        write(
            folder / f".agents/skills/s{n}/SKILL.md",
            f"---\nname: s{n}\ndescription: {prose(2, str(n))}\n---\n{prose(40)}",
        )
    return folder


def many_transcripts(home, folder, number):
    log = ClaudeLog(cwd=str(folder))
    log.ask("A listed request")
    log.read("a.py", prose(3000))
    log.say("Done")
    place = home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    first = log.save(place / "0.jsonl")
    for n in range(1, number):
        shutil.copy(first, place / f"{n}.jsonl")
