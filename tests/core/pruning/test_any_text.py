"""The shorteners keep their promises on any text."""

from hypothesis import given
from hypothesis import strategies as st

from ctxdu.pruning.code import LANGUAGES
from ctxdu.pruning.data import as_text, shorten_value
from ctxdu.pruning.documents import shorten_markdown
from ctxdu.pruning.files import parsed_code
from support import DEMO, recount
from support.fuzz import junk, soup


@given(soup, junk, st.integers(0, 80))
def test_shorteners_never_exceed_their_room_nor_cut_what_fits(text, value, room):
    assert recount(shorten_markdown(text, room, recount)) <= room
    assert recount(shorten_value(value, room, recount)) <= room
    assert shorten_markdown(text, recount(text), recount) == text
    assert shorten_value(value, 10**6, recount) == as_text(value)


@given(soup, st.sampled_from(LANGUAGES), st.integers(0, 1500))
def test_any_text_as_code(text, language, cut):
    real = (DEMO / "work-folder/limits/middleware.py").read_text()
    code = parsed_code(real[:cut] + text + real[cut:], f"a{language.suffixes[0]}")
    assert code is None or len(code.within(0, recount)) <= len(code.text) + 200


@given(soup)
def test_a_broken_end_leaves_the_outline_of_the_code_before_it(text):
    body = "".join(f"    step_{number}()\n" for number in range(200))
    code = parsed_code(f"def intact(a):\n{body}\nx = 1\n\ny = 2\n\n{text}", "a.py")
    assert code.outline().startswith("def intact(a): ...\n")
