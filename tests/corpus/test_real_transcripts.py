from statistics import median

import pytest

from ctxdu.model.options import Options
from ctxdu.sources import Source, load
from ctxdu.tokens import claude
from support import assert_adds_up, needs_corpus
from support.backtest import TRANSCRIPTS, errors, truth, unattributed_shares

pytestmark = needs_corpus


@pytest.mark.parametrize("row", truth(), ids=lambda row: row["file"])
def test_the_figures_are_the_providers(ctxdu, row):
    path = TRANSCRIPTS / row["file"]
    data = ctxdu("report", path, "--json").json
    assert data["transcript"]["reported"] == int(row["reported"])
    assert data["transcript"]["compactions"] == int(row["compactions"])
    assert_adds_up(data)
    timeline = load(path, Options(history=True, rough=True)).facts.timeline.moments
    assert data["components"][0]["used"] <= (
        timeline[0].prompt if timeline else data["transcript"]["reported"]
    )
    source = Source(str(path))
    for call, moment in list(enumerate(timeline, start=1))[:: 1 + len(timeline) // 8]:
        assert source.load(Options(at=call)).facts.usage.used == moment.prompt


def test_little_is_unattributed():
    assert median(unattributed_shares()) <= 0.05


def test_backtest(tmp_path):
    found = errors(tmp_path)
    assert median(found["claude-code"]) <= (0.02 if claude.has_ctok() else 0.08)
    assert median(found["codex"]) <= 0.02
    assert median(found["compaction"]) <= 0.15
    assert max(found["compaction"]) <= 0.40
