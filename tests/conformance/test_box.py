"""The box is sealed, and the checks can fail."""

import os
import socket
from pathlib import Path

import pytest

from conformance.box import ROOT, installed
from conformance.checks import assert_same_markers, marker
from conformance.model import Request
from ctxdu.sources import Source


def test_loopback_is_the_only_network():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]


def test_the_box_starts_with_none_of_the_hosts_variables():
    def names_given_to(process):
        entries = Path(f"/proc/{process}/environ").read_text().split("\0")
        return {entry.partition("=")[0] for entry in entries if entry}

    # The first process is bubblewrap, and the second is pytest.
    assert names_given_to(1) == set()
    assert names_given_to(2) == {"PATH", "HOME", "LANG", "PWD", "PYTHONPATH", "CTXDU_IN_BOX"}


@pytest.mark.parametrize("folder", [ROOT / "tests", installed("node"), Path("/usr")])
def test_what_it_sees_of_the_host_is_read_only(folder):
    assert os.statvfs(folder).f_flag & os.ST_RDONLY


@pytest.mark.parametrize(("shown", "sent"), [("a", "ab"), ("ab", "a"), ("", "")])
def test_a_marker_on_one_side_alone_fails_and_so_do_none(shown, sent):
    context = Source("text", " ".join(["Text", *map(marker, shown)])).load()
    request = Request(1, "/", {}, {"input": [marker(name) for name in sent]})
    with pytest.raises(AssertionError):
        assert_same_markers(context, request)
