"""The review's whole first prompt is near what each client sends."""

import pytest

from conformance.measure import drivers_by_client, first_request, pieces_of
from conformance.model import Usage
from ctxdu.clients import client_names
from ctxdu.tokens import tokenizer_named
from support import prose, write

FLAGS = ("--tokenizer", "o200k_base")
INSTRUCTIONS = {"claude-code": "CLAUDE.md", "gemini": "GEMINI.md"}


def size_of(request):
    return sum(map(tokenizer_named("o200k_base").count, pieces_of(request).values()))


@pytest.mark.parametrize("client", client_names())
def test_before_and_after_a_session(client, tmp_path):
    with drivers_by_client()[client](tmp_path) as driver:
        driver.start(["git", "init", "-q"])
        write(driver.project / INSTRUCTIONS.get(client, "AGENTS.md"), prose(150))
        driver.model.usage = lambda call: Usage(
            input=size_of(call) if call.body.get("tools") else 1
        )
        before = driver.report(".", "--client", client, *FLAGS)["first_prompt"]
        sent = size_of(first_request(driver))
        after = driver.report(".", "--client", client, *FLAGS)["first_prompt"]
    print(client, sent, before["tokens"], after["tokens"])
    assert (before["source"], after["source"]) == ("measured", "transcript")
    assert before["tokens"] == pytest.approx(sent, rel=0.1)
    assert after["tokens"] == pytest.approx(sent, rel=0.05)
