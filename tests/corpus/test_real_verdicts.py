"""The report, the sessions table and the status line give one verdict on a real transcript."""

import pytest

from ctxdu.clients.discovery import Found
from ctxdu.compaction.verdict import verdict_on
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.hooks import take_reading
from ctxdu.io.state import Store
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sessions.index import Index, version_of
from support import needs_corpus
from support.backtest import TRANSCRIPTS

pytestmark = needs_corpus


def advice(verdict):
    return verdict.way, verdict.reason, verdict.is_urgent


def row_of(path, client):
    found = Found(link=Link(str(path)), client=client, modified=0)
    index = Index()
    _, rows = index.rows(found, index.read(found, version_of(found), None))
    return rows[0]


@pytest.mark.parametrize("path", sorted(TRANSCRIPTS.glob("*/*.json*")), ids=lambda path: path.name)
def test_all_agree_in_its_own_window_and_in_one_that_it_nearly_fills(path):
    inspection = Inspection(Source(str(path)), Options(history=True))
    context = inspection.load()
    for window in (None, context.facts.usage.used + 40_000):
        if window:
            Store(path).set_window(window)
            context = inspection.load()
        reported = advice(verdict_on(context))
        row = row_of(path, context.facts.transcript.client)
        assert advice(row.verdict) == reported if row.verdict else row.reported is None
        if reading := take_reading({"transcript_path": str(path)}):
            assert advice(reading.verdict) == reported
