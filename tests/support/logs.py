"""Writes transcripts whose usage is true of their text, as a provider's would be."""

import json

from ctxdu.clients.models import tokenizer_for_model
from support import recount, write

FIXED = 20_000


class Log:
    def __init__(self):
        self.records = []

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, path="log.jsonl"):
        return write(path, self.text())


class ClaudeLog(Log):
    def __init__(self, model="claude-opus-4-6", cwd="/app", **common):
        super().__init__()
        self.model, self.count = model, tokenizer_for_model(model).count
        self.common = {"sessionId": "s1", "cwd": cwd, "gitBranch": "main", "isSidechain": False}
        self.common |= common
        self.leaf, self.size, self.prompts = None, FIXED, []

    def add(self, type, **fields):
        uuid = f"u{len(self.records):05}"
        self.records.append(
            {"type": type, "uuid": uuid, "parentUuid": self.leaf} | self.common | fields
        )
        self.leaf = uuid
        return uuid

    def ask(self, text, **fields):
        self.size += self.count(text) + 4
        return self.add("user", message={"role": "user", "content": text}, **fields)

    def attach(self, type, cost=0, **fields):
        self.size += cost
        return self.add("attachment", attachment={"type": type, **fields})

    def respond(self, *blocks, thinking=0, final=True):
        output = thinking + sum(self._cost(block) for block in blocks)
        usage = {"input_tokens": 3, "cache_read_input_tokens": self.size - 3}
        message = {"id": f"m{len(self.records)}", "model": self.model, "role": "assistant"}
        message |= {"stop_reason": "end_turn" if final else None}
        message["usage"] = usage | {"output_tokens": output if final else 1}
        self.prompts.append(self.size)
        self.size += output
        hidden = [{"type": "thinking", "thinking": "", "signature": "x"}] if thinking else []
        return [
            self.add("assistant", message=message | {"content": [b]}) for b in (*hidden, *blocks)
        ]

    def _cost(self, block):
        if "text" in block:
            return self.count(block["text"]) + 2
        return 34 + sum(16 + self.count(str(value)) for value in block["input"].values())

    def say(self, text, **options):
        return self.respond({"type": "text", "text": text}, **options)[-1]

    def result(self, id, output, failed=False, **fields):
        self.size += self.count(output) + 11
        block = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        return self.add("user", message={"role": "user", "content": [block]}, **fields)

    def use(self, name, arguments, output, failed=False, thinking=0, **fields):
        id = f"toolu_{len(self.records):010}"
        self.respond(tool_use(id, name, arguments), thinking=thinking)
        self.result(id, output, failed, **fields)
        return id

    def read(self, path, output, **options):
        return self.use("Read", {"file_path": f"{self.common['cwd']}/{path}"}, output, **options)

    def edit(self, path, **options):
        arguments = {
            "file_path": f"{self.common['cwd']}/{path}",
            "old_string": "a",
            "new_string": "b",
        }
        return self.use("Edit", arguments, "The file has been updated.", **options)

    def todos(self, statuses):
        todos = [{"content": title, "status": status} for title, status in statuses.items()]
        return self.use("TodoWrite", {"todos": todos}, "Todos have been modified.")

    def compact(self, summary, trigger="manual", **metadata):
        metadata |= {"trigger": trigger, "preTokens": self.size}
        self.leaf, self.size = None, FIXED
        self.add("system", subtype="compact_boundary", compactMetadata=metadata)
        return self.ask(summary, isCompactSummary=True)


def tool_use(id, name, arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


class CodexLog(Log):
    def __init__(self, cwd="/app", **header):
        super().__init__()
        self.size, self.total = 6000, 0
        self.add("session_meta", {"id": "t1", "cwd": cwd, **header})
        self.add("turn_context", {"model": "gpt-5.5"})

    def add(self, type, payload):
        self.records.append({"type": type, "payload": payload})

    def ask(self, text, role="user"):
        self.size += recount(text) + 4
        content = [{"type": "input_text", "text": text}]
        self.add("response_item", {"type": "message", "role": role, "content": content})

    def usage(self, output, reasoning=0):
        self.total += self.size
        last = {
            "input_tokens": self.size,
            "output_tokens": output,
            "reasoning_output_tokens": reasoning,
        }
        info = {"last_token_usage": last, "total_token_usage": {"input_tokens": self.total}}
        self.add(
            "event_msg", {"type": "token_count", "info": info | {"model_context_window": 258_400}}
        )
        self.size += output

    def use(self, name, arguments, output, reasoning=0, usage_last=False):
        id = f"call_{len(self.records)}"
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        self.add("response_item", {"type": "reasoning", "summary": []})
        self.add("response_item", call | {"call_id": id})
        if not usage_last:
            self.usage(30 + reasoning, reasoning)
        self.add("response_item", {"type": "function_call_output", "call_id": id, "output": output})
        if usage_last:
            self.usage(30 + reasoning, reasoning)
        self.size += recount(output) + 11


def opencode_export(*turns):
    """Each turn is (role, prompt size or None, parts, anything more for its info)."""
    messages = []
    for number, (role, prompt, parts, more) in enumerate(turns):
        info = {"id": f"msg_{number}", "role": role, "time": {"created": number + 1}} | more
        if prompt:
            info["modelID"] = "gpt-5.4"
            info["tokens"] = {
                "input": 100,
                "output": 20,
                "cache": {"read": prompt - 100, "write": 0},
            }
        messages.append({"info": info, "parts": [{"id": f"prt_{number}"} | part for part in parts]})
    return {"info": {"id": "ses_1", "title": "Tidy up", "directory": "/app"}, "messages": messages}


def gemini_records():
    result = {
        "functionResponse": {"id": "c1", "name": "read_file", "response": {"output": "word " * 500}}
    }
    call = {"id": "c1", "name": "read_file", "args": {"file_path": "a.py"}, "result": [result]}
    reply = {
        "id": "b",
        "type": "gemini",
        "model": "gemini-2.5-pro",
        "tokens": {"input": 9000, "output": 20},
    }
    return [
        {"sessionId": "g1", "projectHash": "h"},
        {"id": "a", "type": "user", "content": [{"text": "Read a.py please"}]},
        reply,
        reply | {"toolCalls": [call]},
        {"id": "c", "type": "user", "content": [result]},
        reply | {"id": "d", "content": "Done", "tokens": {"input": 9532, "output": 1}},
    ]
