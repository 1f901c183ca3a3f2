import json

import pytest

from conformance.catalogues import READERS
from ctxdu.clients.models import CATALOGUES


@pytest.mark.parametrize("client", READERS)
def test_the_shipped_windows_are_the_clients_own(client):
    shipped = json.loads(CATALOGUES.read_text())[client]
    assert shipped == READERS[client](), "Run `make models`."
