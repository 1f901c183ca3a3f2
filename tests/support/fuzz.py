"""Generated damage, and what must hold of any source that loads."""

from hypothesis import strategies as st

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, gate_for
from ctxdu.compaction.receipt import receipt_of
from ctxdu.fit import fit
from ctxdu.inspection import Inspection
from ctxdu.model.context import Choices
from ctxdu.model.options import Options
from ctxdu.outputs.json_report import report_data
from ctxdu.sources import Source
from ctxdu.tokens import tokenizer_named
from support import assert_adds_up

fragments = st.sampled_from(
    [
        "\n", "\n\n", "# ", "## Requirement 1", "### User Story 1", "- [ ] ", "- [x] 1.1 ", "- [ ] T001 [US1] ", "1. ", "```",
        "---\n", "id: t-1", "status: ", "deps: [", "]", "{", "}", "(", ")", '"', "'", ": ", "  ", "\t", "\r", "*a", "&a ", "@x.md ",
        "_Requirements: 1.1-1.9_", "AC-1", "a/b.py", "def f(", "<!--", "-->", "語", "\x1b[0m", "~x/", "../", "word. ", "\\n", "9" * 30,
    ]
)  # fmt: skip
soup = st.lists(fragments | st.text(max_size=3), max_size=40).map("".join)
junk = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**7) | st.floats() | soup | st.just("\ud800"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "id", "file"]), inner, max_size=3)
    ),
    max_leaves=5,
)


def report_on(source, budget=None, **options):
    """Loads a source, makes every output from it, and returns its report. Errors pass through."""
    chosen = Options(tokenizer=tokenizer_named("chars"), history=True, **options)
    result = fit(source.load(chosen), Choices(budget=budget))
    report = report_data(result)
    assert_adds_up(report)
    Inspection(Source(""), chosen).bundle(result).text.encode()
    receipt_of(result)
    gate = gate_for(result, Wishes())
    assert len(write_command(gate.preserve, gate.discard).line) <= 800
    return report


def places_in(value):
    """Each place in nested data, as its container and its key or index."""
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        yield from places_in(value[key])


def mistype(data, value):
    """Puts junk in one to four places in `value`. `data` is Hypothesis's."""
    places = st.sampled_from(list(places_in(value)))
    for holder, key in data.draw(st.lists(places, min_size=1, max_size=4)):
        holder[key] = data.draw(junk)
