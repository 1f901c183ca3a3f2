"""A scenario for clients whose copy resumes by flags: trim a nearly full session, and go on."""

import json
import re
import shlex
from pathlib import Path

from conformance.checks import assert_same_markers, marker, markers_in
from support import write


def long_file(driver, name):
    """Its marker is in the middle, where no stub quotes it."""
    lines = [f"row {number} of the {name} list is in stock" for number in range(400)]
    lines[200] = marker(name)
    write(driver.project / f"{name}.txt", "\n".join(lines))
    return driver.read(driver.project / f"{name}.txt")


def id_holding(driver, log, name):
    return next(item.id for item in driver.context(log).items() if marker(name) in item.text)


def trim(driver, log, *flags):
    outcome = driver.ctxdu("trim", log, "--json", *flags)
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)


def flags_of(trimmed, program):
    words = shlex.split(trimmed["resume"].rpartition(" && ")[2])
    assert words[0] == program
    return words[1:]


def recalling(driver):
    """A step that runs the command of the request's first stub."""
    return lambda request: driver.shell(
        re.search(r"ctxdu recall --id [\w/#.-]*\w", request.text)[0]
    )


def check_resumed(driver, program, trimmed, *, lacks, holds):
    """Resumes the copy, and recalls what it lacks. Gives the first request."""
    copy = Path(trimmed["path"])
    shown = driver.context(copy)
    script = [recalling(driver), "Got it."]
    first, second = driver.run("Go on.", script, *flags_of(trimmed, program))
    assert lacks not in markers_in(first.text)
    assert holds in markers_in(first.text)
    assert_same_markers(shown, first)
    assert lacks in markers_in(second.text)
    assert driver.report(copy, "--spend")["spend"]["calls"] == 2
    return first
