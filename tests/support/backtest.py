"""Measures the ledger against real transcripts. Run as a script, it prints the figures."""

import csv
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ctxdu.clients.events import Call, Compaction
from ctxdu.compaction.forecast import size_after_compaction
from ctxdu.fit import fit
from ctxdu.io.log_lines import opened_log
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import format_of
from ctxdu.tokens import claude
from support import CORPUS, recount

TRANSCRIPTS = CORPUS / "transcripts"
LEAST_RESULT_TOKENS = 500


def truth():
    if not TRANSCRIPTS.is_dir():
        return []
    with (TRANSCRIPTS / "TRUTH.tsv").open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def real_threads():
    for row in truth():
        path = TRANSCRIPTS / row["file"]
        with opened_log(path) as stream:
            format = format_of(stream, path)
        yield path, Follower(path, format, None).thread(history=True)


def forecasts():
    """The size and forecast at the last call before each compaction, and the next call's real prompt."""
    for path, thread in real_threads():
        source = Source(str(path))
        calls = 0
        has_compacted = False
        for event in thread.events:
            if isinstance(event, Compaction):
                has_compacted = True
            elif isinstance(event, Call):
                if has_compacted and calls:
                    result = fit(source.load(Options(at=calls)))
                    yield result.used, size_after_compaction(result.context), event.prompt
                calls += 1
                has_compacted = False


def forecast_errors():
    return [abs(after - prompt) / prompt for _, after, prompt in forecasts()]


@dataclass
class RawCall:
    """A call as found in the raw lines, with none of ctxdu's readers."""

    line: int
    prompt: int
    after_compaction: bool
    only_large_results: bool


def _records(lines):
    for number, line in enumerate(lines):
        try:
            yield number, json.loads(line)
        except ValueError:
            continue


def _is_large(added):
    """`added` holds the text of each tool result, and None for anything else."""
    return bool(added) and None not in added and sum(map(recount, added)) >= LEAST_RESULT_TOKENS


def _claude_calls(lines, is_subagent):
    seen, added, compacted = set(), [], False
    for number, record in _records(lines):
        if bool(record.get("isSidechain")) != is_subagent:
            continue
        message, attachment = record.get("message", {}), record.get("attachment", {})
        compacted |= record.get("subtype") == "compact_boundary"
        if record["type"] == "assistant" and message["id"] not in seen:
            seen.add(message["id"])
            usage = message.get("usage", {})
            if prompt := sum(v or 0 for k, v in usage.items() if k.endswith("input_tokens")):
                yield RawCall(number, prompt, compacted, _is_large(added))
                added, compacted = [], False
        elif record["type"] == "user":
            content = message["content"]
            added += map(_result_text, content) if isinstance(content, list) else [None]
        elif attachment.get("type", "hook_success") != "hook_success":
            added.append(None)


def _result_text(block):
    content = block.get("content") if block["type"] == "tool_result" else None
    if isinstance(content, list):
        is_text = all("text" in part for part in content)
        return "".join(part["text"] for part in content) if is_text else None
    return content


def _codex_calls(lines):
    start, added, before, compacted, last = None, [], [], False, None
    for number, record in _records(lines):
        payload = record["payload"]
        kind, info = payload.get("type", ""), payload.get("info") or {}
        compacted |= record["type"] == "compacted"
        if record["type"] == "response_item":
            if kind.endswith("_output"):
                added.append(
                    _result_text({"type": "tool_result", "content": payload.get("output")})
                )
            elif payload.get("role") in ("user", "developer"):
                added.append(None)
            elif start is None:
                start, before, added = number, added, []
        elif info.get("last_token_usage", {}).get("input_tokens") and info != last:
            if start is not None:
                prompt = info["last_token_usage"]["input_tokens"]
                yield RawCall(start, prompt, compacted, _is_large(before))
            start, compacted, last = None, False, info


def _cuts(row, scratch):
    """Each call of interest, the one before it, and `used` for the log cut just before it."""
    path = TRANSCRIPTS / row["file"]
    lines = path.read_bytes().splitlines(keepends=True)
    if row["file"].startswith("claude-code"):
        calls = list(_claude_calls(lines, "/subagents/" in row["file"]))
    else:
        calls = list(_codex_calls(lines))
    cut = scratch / path.name
    source = Source(str(cut))
    for before, call in zip(calls, calls[1:], strict=False):  # noqa: RUF007
        if call.after_compaction or (call.only_large_results and call.prompt > before.prompt):
            cut.write_bytes(b"".join(lines[: call.line]))
            yield call, before, source.load().facts.usage.used


def _other_compactions(row, scratch):
    """Gemini's and OpenCode's first call after a compaction, and `used` just before it."""
    path, cut = TRANSCRIPTS / row["file"], scratch / "cut.json"
    if row["file"].startswith("opencode"):
        export = json.loads(path.read_text())
        infos = [message["info"] for message in export["messages"]]
        summary = next(i for i, info in enumerate(infos) if info.get("summary") is True)
        end = next(i for i in range(summary + 1, len(infos)) if "tokens" in infos[i])
        cut.write_text(json.dumps(export | {"messages": export["messages"][:end]}))
        prompt = infos[end]["tokens"]["input"] + sum(infos[end]["tokens"]["cache"].values())
    else:
        lines = path.read_text().splitlines()
        records = [record for _, record in _records(lines)]
        last = max(i for i, record in enumerate(records) if "messages" in record.get("$set", {}))
        end = next(i for i in range(last, len(records)) if "tokens" in records[i])
        cut.write_text("\n".join(lines[:end]))
        prompt = records[end]["tokens"]["input"]
    return abs(Source(str(cut)).load().facts.usage.used - prompt) / prompt


def errors(scratch):
    """As a share of the growth for each client; as a share of the prompt after compactions."""
    found = {"claude-code": [], "codex": [], "compaction": []}
    for row in truth():
        client = row["file"].partition("/")[0]
        if client not in found:
            found["compaction"] += (
                [_other_compactions(row, scratch)] if int(row["compactions"]) else []
            )
            continue
        for call, before, used in _cuts(row, scratch):
            if call.after_compaction:
                found["compaction"].append(abs(used - call.prompt) / call.prompt)
            else:
                found[client].append(abs(used - call.prompt) / (call.prompt - before.prompt))
    return found


def unattributed_shares():
    fits = (fit(Source(str(TRANSCRIPTS / row["file"])).load()) for row in truth())
    return [result.components[-1].used / result.used for result in fits]


if __name__ == "__main__":
    print(f"ctok: {'installed' if claude.has_ctok() else 'not installed'}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ["HOME"] = folder
        for name, values in (
            errors(Path(folder))
            | {"unattributed": unattributed_shares(), "forecast": forecast_errors()}
        ).items():
            ninetieth = sorted(values)[len(values) * 9 // 10]
            figures = f"median {median(values):.2%}, 90th {ninetieth:.1%}, worst {max(values):.1%}"
            print(f"{name}: {len(values)} cases, {figures}")
