import pytest

from ctxdu.clients.events import Entry
from ctxdu.sources.project.reader import rules_by_client


@pytest.mark.parametrize("client", rules_by_client())
def test_a_skill_whose_body_was_loaded_counts_as_invoked(client):
    body = Entry(id="1", kind="instructions", text="Do this.", invoked_skill="deploy")
    assert rules_by_client()[client].skills_invoked_by(body) == ["deploy"]
