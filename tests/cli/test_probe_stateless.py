"""`ctxdu probe`, against a server that has no `initialize`."""

import json
import sys
from pathlib import Path

import pytest

from support import ROOT, write

SERVER = str(ROOT / "tests/fixtures/stateless_mcp_server.py")


@pytest.mark.parametrize("refusal", ["-32601", "-32022"], ids=["no such method", "other version"])
def test_its_tools_and_instructions_are_saved(ctxdu, refusal):
    server = {"command": sys.executable, "args": [SERVER, refusal]}
    write(".mcp.json", {"mcpServers": {"db": server}})
    outcome = ctxdu("probe", "db", "--yes")
    assert outcome.status == 0, outcome.err
    saved = json.loads(Path(".ctxdu/mcp/db.json").read_text())
    assert saved["instructions"] == "Ask once."
    assert [tool["name"] for tool in saved["tools"]] == ["lookup"]
