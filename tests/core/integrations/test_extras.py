import importlib
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("adapter", "package", "extra"),
    [
        ("langchain", "langchain.agents.middleware", "langchain"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
        ("openai_agents", "agents", "openai-agents"),
    ],
)
def test_a_missing_framework_names_its_extra(monkeypatch, adapter, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, f"ctxdu.integrations.{adapter}", raising=False)
    with pytest.raises(ImportError, match=rf"pip install .*'ctxdu\[{extra}\]'"):
        importlib.import_module(f"ctxdu.integrations.{adapter}")


def test_ctxdu_itself_imports_no_framework():
    code = "import sys, ctxdu, ctxdu.integrations; ctxdu.fit_messages([], 10); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"langchain", "langchain_core", "pydantic_ai", "agents"} & set(loaded)
