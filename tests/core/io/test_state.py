import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctxdu.io.state import Store
from ctxdu.model.errors import InputError
from support import DEMO, write

NOTHING = frozenset()


def test_a_version_1_file_opens_whole():
    store = Store(Path("a"))
    write(store.path, {"version": 1, "source": "/a", "window": 1000000, "pins": ["plan/one"]})
    assert (store.read().pins, store.read().window) == ({"plan/one"}, 1_000_000)


def test_two_copies_keep_each_others_pins():
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda n: Store(Path("a")).change_pins(frozenset({str(n)}), NOTHING), range(24)
            )
        )
    assert len(Store(Path("a")).read().pins) == 24
    assert Store(Path("b")).read().pins == NOTHING


@pytest.mark.parametrize("content", ["{half", "[]", '{"version": 1, "pins": 7}', "\0\0"])
def test_a_damaged_file_is_set_aside(content):
    store = Store(Path("a"))
    write(store.path, content)
    assert "set aside" in store.change_pins(frozenset({"x"}), NOTHING).problem
    assert [path.read_text() for path in store.path.parent.glob("*.damaged-*")] == [content]
    assert store.read().pins == {"x"}


def test_a_newer_file_is_left_alone():
    store = Store(Path("a"))
    write(store.path, {"version": 2})
    with pytest.raises(InputError, match="newer"):
        store.change_pins(frozenset({"x"}), NOTHING)
    assert json.loads(store.path.read_text()) == {"version": 2}


def test_stored_pins_reach_every_command_but_check(ctxdu):
    planner = DEMO / "release-planner"
    unpinned = ctxdu("check", planner, "--json").out
    Store(planner).change_pins(frozenset({"working_memory/pdf-parser"}), NOTHING)
    assert "Section 9." in ctxdu("bundle", planner).out
    assert "Section 9." not in ctxdu("bundle", planner, "--drop", "working_memory/pdf-parser").out
    assert ctxdu("check", planner, "--json").out == unpinned
