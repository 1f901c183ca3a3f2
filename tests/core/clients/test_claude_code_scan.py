"""The quick scan of the part of a Claude Code log that is not read."""

import json
from io import BytesIO
from pathlib import Path

from ctxdu.clients import client_named
from support.logs import ClaudeLog, tool_use


def test_an_answer_is_found_behind_any_amount_of_progress_from_hooks():
    log = ClaudeLog()
    log.ask("Paint it")
    log.respond(tool_use("t1", "AskUserQuestion", {"questions": [{"question": "Which?"}]}))
    log.records += [{"type": "progress", "data": {"type": "hook_progress"}}] * 50
    log.result("t1", "User has answered", toolUseResult={"answers": {"Which?": "The red"}})
    data = "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in log.records).encode()

    found = client_named("claude-code").requests_before(BytesIO(data), Path("log"), len(data))

    assert [entry.tool.name for entry in found if entry.answers] == ["AskUserQuestion"]
