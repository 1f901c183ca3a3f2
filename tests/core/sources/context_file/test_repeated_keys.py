"""JSON is refused, as YAML is, where a repeated key would hide a value."""

import pytest

from support import write


@pytest.mark.parametrize("name", ["context.json", "ctxdu.json", "context.yaml"])
def test_in_a_context_file(ctxdu, name):
    write(name, '{"plan": ["One"],\n "budget": 900,\n "pl\\u0061n": ["Two"]}')
    outcome = ctxdu("bundle", "." if name == "ctxdu.json" else name)
    assert outcome.status == 2
    assert f"{name}:3" in outcome.err and "'plan' is also set on line 1" in outcome.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("steps.json", '{"a": {\n"ok": false, "ok": true}}'),
        ("steps.jsonl", '{"ok": true}\n{"ok": false, "ok": true}\n'),
        ("steps.jsonl", '[\n{"ok": false, "ok": true}]\n'),
    ],
)
def test_in_a_file_that_it_loads(ctxdu, name, text):
    write(name, text)
    outcome = ctxdu("bundle", write("context.yaml", f"working_memory: {name}\n"))
    assert outcome.status == 2 and f"{name}:2" in outcome.err and "'ok' is also set" in outcome.err


def test_a_key_may_recur_in_another_map_or_in_text(ctxdu):
    memory = {"a": {"a": '{"a": 1, "a": 2} }'}, "b": {"a": "a"}}
    assert ctxdu("bundle", write("context.json", {"working_memory": memory})).status == 0
