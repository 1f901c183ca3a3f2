"""`check` never calls a total within its budget while part of it is unknown."""

import pytest

from support import write

FILE = {"type": "document", "source": {"type": "file", "file_id": "file_1"}}
CASES = {
    "a file by id": ("a.json", {"messages": [{"role": "user", "content": [FILE]}]}, ["a.json"]),
    "history at the provider": (
        "a.json",
        {"model": "gpt-5", "input": "Go on.", "previous_response_id": "resp_1"},
        ["a.json"],
    ),
    "instructions by URL": ("opencode.json", {"instructions": ["https://a.test/rules.md"]}, []),
    "a server sent in full": (
        "opencode.json",
        {"mcp": {"db": {"type": "local", "command": ["serve"]}}},
        [],
    ),
    "malformed settings": (".claude/settings.json", '{"model": ', ["--client", "claude-code"]),
}


@pytest.mark.parametrize("case", CASES)
def test_it_fails_and_says_how_to_size_it_or_accept_it(ctxdu, case):
    name, content, arguments = CASES[case]
    write(name, content)
    outcome = ctxdu("check", *arguments, "--budget", "50k")
    assert outcome.status == 1
    assert "To size" in outcome.err and "--allow-unsized" in outcome.err
    assert ctxdu("check", *arguments, "--budget", "50k", "--json").json["failures"]
    accepted = ctxdu("check", *arguments, "--budget", "50k", "--allow-unsized")
    assert accepted.status == 0
    assert "as far as it can be sized" in accepted.err


def test_a_deferred_server_fails_only_a_strict_check(ctxdu):
    write(".mcp.json", {"mcpServers": {"db": {"command": "serve"}}})
    assert ctxdu("check", "--budget", "50k").status == 0
    assert ctxdu("check", "--budget", "50k", "--strict").status == 1
    write(".mcp.json", {"mcpServers": {"db": {"command": "serve", "alwaysLoad": True}}})
    assert ctxdu("check", "--budget", "50k").status == 1
