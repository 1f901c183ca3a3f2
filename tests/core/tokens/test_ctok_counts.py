import base64
import random
from pathlib import Path

import pytest

from ctxdu.tokens import claude, tokenizer_named
from support import prose, write

ctok = pytest.importorskip("ctok")

TEXTS = [
    Path(claude.__file__).read_text(),
    "Café de\u0301ja\u0300 vu, don't x_y=3 日本語abcです。 It\u2019s “ok” HTTPServer a1b2 Привет 🙂",
    " a leading space, and blank lines after\n\n\n",
    "\n\t- (Indented) 'quoted' UPPER camelCase  two  spaces ",
    "Word",
    "12345 + 678",
]


def by_ctok(text, version="4.8"):
    return ctok.token_count(text, version) - ctok.token_count("a", version) + 1


@pytest.mark.parametrize("version", ["3.0", "4.8"])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_counting_word_by_word_agrees_with_ctok(text, version):
    assert claude.ctok_count(text, version) == by_ctok(text, version)


@pytest.mark.parametrize(
    ("unit", "times"),
    [
        (TEXTS[0], 5000),
        ("日本語の文章です。" * 100, 400),
        (base64.b64encode(random.Random(1).randbytes(3000)).decode(), 300),
    ],
    ids=["code", "no words", "base64"],
)
def test_a_huge_text_is_estimated_from_a_sample(unit, times, monkeypatch):
    expected = by_ctok(unit) * times
    read = []
    token_count = ctok.token_count

    def recording(text, version):
        read.append(len(text))
        return token_count(text, version)

    monkeypatch.setattr(ctok, "token_count", recording)
    assert claude.ctok_count(unit * times, "4.8") == pytest.approx(expected, rel=0.03)
    assert sum(read) < 100_000


@pytest.mark.parametrize("budget", [1500, 2345, 4000])
def test_a_sampled_bundle_is_within_its_budget_and_marked(ctxdu, monkeypatch, budget):
    monkeypatch.setattr(claude, "_LONGEST_COUNTED_WHOLE", 2000)
    monkeypatch.setattr(claude, "_SLICES", 5)
    sections = (f"## Part {n}\n\n{prose(n % 7 + 2, f'Sampled {n}')}\n\n" for n in range(80))
    path = write(Path("long.md"), "".join(sections))
    arguments = (path, "--tokenizer", "claude", "--budget", str(budget))
    bundle = ctxdu("bundle", *arguments).out
    assert budget * 0.7 < tokenizer_named("claude").count(bundle) <= budget
    assert "~" in ctxdu("report", *arguments).out
