"""A log's window is the one that its own client gives the model at that provider."""

import json

import pytest

from support import write
from support.logs import opencode_export


@pytest.mark.parametrize(
    ("provider", "window"), [("openai", 272_000), ("openai-codex", 500_000), ("azure", 1_050_000)]
)
def test_pi(ctxdu, provider, window):
    reply = {
        "role": "assistant",
        "provider": provider,
        "model": "gpt-6.1-sol",
        "content": [{"type": "text", "text": "Done"}],
        "usage": {"input": 250_000, "output": 1},
        "stopReason": "stop",
    }
    records = [
        {
            "type": "session",
            "version": 3,
            "id": "s",
            "timestamp": "2026-05-01T00:00:00Z",
            "cwd": "/p",
        },
        {"type": "message", "id": "a", "parentId": None, "message": reply},
    ]
    log = write("pi.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    assert ctxdu("report", log, "--json").json["transcript"]["window"] == window


@pytest.mark.parametrize(
    ("provider", "model", "window"),
    [
        ("openai", "gpt-6-sol", 922_000),
        ("anthropic", "claude-sonnet-4-5", 200_000),
        ("openrouter", "anthropic/claude-sonnet-4.5", 1_000_000),
    ],
)
def test_opencode(ctxdu, provider, model, window):
    export = opencode_export(("assistant", 9000, [{"type": "text", "text": "Done"}], {}))
    export["messages"][0]["info"] |= {"providerID": provider, "modelID": model}
    report = ctxdu("report", write("export.json", export), "--json").json
    assert report["transcript"]["window"] == window
