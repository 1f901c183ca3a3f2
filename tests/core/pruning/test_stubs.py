from ctxdu.pruning.stubs import stub
from ctxdu.text.names import names_in
from support import recount

SOURCE = """
import retry_policy
class Uploader:
    def send_chunk(self): return retry_policy.wait()  # See docs/uploads.md, and then go home.
"""


def test_files_come_first_then_definitions_and_ordinary_words_never():
    assert names_in(SOURCE) == (
        "docs/uploads.md", "Uploader", "send_chunk", "retry_policy", "retry_policy.wait",
    )  # fmt: skip


def test_a_stub_lists_the_names_that_fit():
    for room in range(12, 40):
        assert recount(stub("a file", SOURCE, room, recount)) <= room
    assert stub("a file", SOURCE, 20, recount).startswith("[cut: a file. It named: docs/uploads.md")
    assert stub("a file", SOURCE, 0, recount) == "[cut: a file]"


def test_a_name_that_is_known_already_is_not_listed():
    assert "uploads.md" not in stub("a file", SOURCE, 40, recount, known="Read docs/uploads.md")


def test_a_stub_that_is_cut_again_still_says_what_it_stood_for():
    first = stub("the text of up.py", SOURCE, 60, recount)
    assert stub("output", first, 60, recount) == first
    assert stub("output", first, 0, recount) == "[cut: the text of up.py]"
