import csv

import pytest

from ctxdu.model.options import Options
from ctxdu.sources import Source
from support import assert_adds_up, needs_corpus
from support.backtest import TRANSCRIPTS

pytestmark = needs_corpus
SAMPLES = TRANSCRIPTS.parent / "pi"


def truth():
    path = SAMPLES / "TRUTH.tsv"
    lines = path.read_text().splitlines() if path.exists() else []
    return list(csv.DictReader(lines, delimiter="\t"))


@pytest.mark.parametrize("row", truth(), ids=lambda row: row["file"])
def test_the_figures_are_the_providers(ctxdu, row):
    path = SAMPLES / row["file"]
    data = ctxdu("report", path, "--json").json
    assert data["transcript"]["client"] == "pi"
    assert data["transcript"]["reported"] == int(row["reported"])
    assert data["transcript"]["compactions"] == int(row["compactions"])
    assert data["warnings"] == []
    assert_adds_up(data)
    source = Source(str(path))
    moments = source.load(Options(history=True)).facts.timeline.moments
    rewound = 1 if row["file"] == "rewind.jsonl" else 0
    assert len(moments) == int(row["calls"]) - rewound
    for call, moment in enumerate(moments, start=1):
        assert source.load(Options(at=call)).facts.usage.used == moment.prompt
