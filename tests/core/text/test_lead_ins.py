import pytest

from ctxdu.text.markdown import lead_ins


@pytest.mark.parametrize("line", ["Never do these:", "**Never do these:**", "禁止事項\uff1a"])
def test_an_indented_line_needs_the_line_that_introduces_it(line):
    assert lead_ins([line, "  push to main"]) == [[], [0]]


def test_an_indented_line_does_not_need_a_finished_sentence():
    assert lead_ins(["That is all.", "  push to main"]) == [[], []]
