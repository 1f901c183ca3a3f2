"""Both versions of OpenCode import and resume what `ctxdu trim` writes."""

import base64
import json
import re
import shlex
from itertools import groupby

import pytest

from conformance.checks import assert_same_markers, marker, markers_in
from conformance.drivers.opencode import MODEL, VERSIONS
from conformance.model import Reply
from ctxdu.io.references import item_code
from support import write
from support.validity import assert_valid

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def is_conversation(request):
    """Version 2 asks for a summary with the conversation's own tools."""
    last = str(request.body["messages"][-1])
    return bool(request.body.get("tools")) and "structured summary" not in last


@pytest.fixture(scope="module", params=VERSIONS)
def opencode(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("opencode")) as driver:
        driver.model.is_scripted = is_conversation
        driver.model.aside = lambda _: f"## Objective\n{marker('summary')}"
        yield driver


def size(request):
    return len(request.text) // 4


def joined(request):
    """Version 2 sends a summary as a message of its own, which the provider joins to the next."""
    turns = groupby(request.body["messages"], key=lambda message: message["role"])
    messages = [
        {"role": role, "content": [block for one in group for block in one["content"]]}
        for role, group in turns
    ]
    return request.body | {"messages": messages}


def long_file(opencode, name):
    """The marker is in the middle, where no stub quotes it."""
    half = "the quick brown fox jumps over the lazy dog and runs on down the hill\n" * 200
    return opencode.read(write(opencode.project / f"{name}.txt", f"{half}{marker(name)}\n{half}"))


def context_of(opencode):
    return opencode.context(opencode.log(), session=opencode.session)


def item_with(opencode, name):
    return next(item.id for item in context_of(opencode).items() if marker(name) in item.text)


def report_of(opencode):
    return opencode.report(opencode.log(), "--session", opencode.session, "--spend")


def trim(opencode, *flags):
    outcome = opencode.ctxdu("trim", "--json", *flags)
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)


def trim_session(opencode, *flags):
    return trim(opencode, opencode.log(), "--session", opencode.session, *flags)


def resume(opencode, printed):
    cd, importing, resuming = map(shlex.split, printed["resume"].split(" && "))
    assert cd == ["cd", str(opencode.project)]
    assert resuming[:2] == ["opencode", "--session"]
    opencode.manage(*importing[1:])
    opencode.session = resuming[2]


def attach_a_picture(export):
    """Its header claims a size that is worth cutting."""
    pixel = base64.b64decode(PIXEL)
    data = base64.b64encode(pixel[:16] + (800).to_bytes(4) * 2 + pixel[24:]).decode()
    exported = json.loads(export.read_text())
    message = next(one for one in exported["messages"] if marker("ask") in json.dumps(one))
    if "parts" in message:
        file = {"type": "file", "mime": "image/png", "url": f"data:image/png;base64,{data}"}
        message["parts"].append(file | {"id": "prt_picture"})
    else:
        message["files"] = [{"mime": "image/png", "data": data, "source": {"type": "inline"}}]
    write(export, exported)


def test_a_full_session_goes_on_and_recalls_what_was_cut(opencode):
    opencode.use_project("full")
    opencode.begin()
    both = (long_file(opencode, "old"), long_file(opencode, "pinned"))
    picture = opencode.project / "dot.png"
    picture.write_bytes(base64.b64decode(PIXEL) + bytes(20_000))
    later = [long_file(opencode, name) for name in "bcd"]
    opencode.say(marker("look"), [opencode.read(picture), "Seen."])
    opencode.say(marker("ask"), [Reply(calls=both, thinking="Hm."), *later, marker("answer")])
    full = opencode.model.calls[-1]
    old, pinned = (item_with(opencode, name) for name in ("old", "pinned"))
    image = next(
        item.id
        for item in context_of(opencode).items()
        if "dot.png" in item.label and item.role == "result"
    )
    limit = {"context": size(full) + 2000, "output": 4000}
    settings = {"provider": {"anthropic": {"models": {MODEL: {"limit": limit}}}}}
    opencode.stop()
    opencode.use_project("full", settings)
    assert context_of(opencode).budget < size(full)

    budget = size(full) - 20_000
    printed = trim_session(
        opencode, "--drop", old, "--pin", pinned, "--pin", image, "--budget", budget
    )
    resume(opencode, printed)
    report = report_of(opencode)
    assert report["used"] == pytest.approx(printed["after"], rel=0.02)
    assert report["spend"]["calls"] == 0
    assert item_with(opencode, "pinned") == pinned

    def recall(request):
        commands = re.findall(r"ctxdu recall --id [\w/#-]+", request.text)
        wanted = next(one for one in commands if one.endswith(item_code(old)))
        return opencode.shell(f"{wanted} --budget 20k | grep MARK")

    resumed, recalled = opencode.say(marker("again"), [recall, "Done."])
    assert_valid(resumed.body)
    assert not {"old", "summary"} & markers_in(resumed.text)
    assert {"ask", "pinned", "answer"} <= markers_in(resumed.text)
    assert PIXEL[:40] in full.text
    assert PIXEL[:40] in resumed.text
    saving = printed["before"] - printed["after"]
    assert size(full) - size(resumed) == pytest.approx(saving, rel=0.05)
    assert "old" in markers_in(recalled.text)
    assert_same_markers(context_of(opencode), recalled)
    assert report_of(opencode)["spend"]["calls"] == 2


def test_a_copy_of_a_copy_after_a_compaction_and_in_the_middle_of_a_call(opencode):
    opencode.use_project("compacted")
    opencode.begin()
    opencode.say(marker("early"), [Reply(marker("essay") + " word" * 20_000)])
    opencode.say(marker("recent"), [marker("kept")])
    opencode.compact()
    reads = [long_file(opencode, name) for name in ("one", "two")]
    opencode.say(marker("ask"), [*reads, marker("answer")])
    one, two = (item_with(opencode, name) for name in ("one", "two"))
    first = opencode.project / "first.json"
    own = [
        "ctxdu",
        "trim",
        opencode.log(),
        "--session",
        opencode.session,
        "--drop",
        one,
        "-o",
        first,
    ]
    full, _ = opencode.say(marker("trim"), [opencode.shell(shlex.join(map(str, own))), "Done."])
    assert {"summary", "kept"} <= markers_in(full.text)

    attach_a_picture(first)
    picture = next(item.id for item in opencode.context(first).items() if item.label == "Image")
    resume(opencode, trim(opencode, first, "--drop", two, "--drop", picture))
    [resumed] = opencode.say(marker("again"), ["Done."])
    assert_valid(joined(resumed))
    assert PIXEL[:20] not in resumed.text
    assert resumed.text.count("ctxdu recall") == 3
    assert markers_in(resumed.text) == markers_in(full.text) - {"one", "two"} | {"again"}
    assert_same_markers(context_of(opencode), resumed)
    assert report_of(opencode)["spend"]["calls"] == 1
