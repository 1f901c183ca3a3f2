"""The hooks and the plugin, in the real clients."""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import pytest

from conformance.checks import marker, markers_in
from conformance.driver import PATIENCE
from conformance.drivers.claude_code import ClaudeCode, asks_for_summary, write
from conformance.drivers.codex import Codex
from conformance.drivers.gemini import Gemini
from conformance.model import Reply, ToolCall, Usage
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.plugin import plugin_line
from ctxdu.model.options import Options
from support import prose

CTXDU = str(Path(sys.executable).with_name("ctxdu"))
RECALL_HINT = "can still be searched"


def settings_for(client):
    return json.loads(subprocess.check_output([CTXDU, "setup", "--client", client]))


def recalling(driver, words):
    """A step that runs the command that the hook gave."""

    def step(request):
        command = re.search(r"ctxdu recall --in \S+ WORDS", request.text)[0]
        return driver.shell(command.replace("WORDS", words))

    return step


@contextlib.contextmanager
def running(claude, *flags):
    """One process for several prompts. Gives a function like `claude.run`."""
    (program, _, _, *allowed), variables = claude.command("", flags)
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    with subprocess.Popen(
        [program, "-p", *streams, *allowed],
        cwd=claude.project,
        env=claude.environment() | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def say(prompt, script=()):
            claude.model.script = list(script)
            before = len(claude.model.requests)
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=process.stdin, flush=True)
            next(line for line in process.stdout if json.loads(line)["type"] == "result")
            assert not claude.model.script
            last_reply = f"msg_{claude.model.calls[-1].number:04}"
            while not any(last_reply in log.read_text() for log in claude.logs()):
                assert process.poll() is None
                time.sleep(0.05)  # It writes its log a little later.
            return claude.model.requests[before:]

        watchdog = threading.Timer(PATIENCE, process.terminate)
        watchdog.start()
        try:
            yield say
        finally:
            process.communicate()
            watchdog.cancel()


def line_for(claude, drop=frozenset(), log=None):
    """What `t` copies, after `d` on each item that holds these markers."""
    with mock.patch.dict(os.environ, claude.environment(), clear=True):
        inspection = Inspection(Source(str(log or claude.log())), Options(history=True))
        context = inspection.load()
        ids = {item.id for item in context.items() if markers_in(item.text) & drop}
        inspection = inspection.choosing(drops=frozenset(ids))
        return plugin_line(inspection, inspection.fit(context))


def long_text(name):
    return "\n".join([prose(15)] * 10 + [marker(name)] + [prose(15)] * 10)


def blocks(request, kind):
    contents = (one["content"] for one in request.body["messages"])
    return [one for content in contents if isinstance(content, list) for one in content if one["type"] == kind]  # fmt: skip


@pytest.fixture
def claude(tmp_path):
    with ClaudeCode(tmp_path) as driver:
        yield driver


def test_claude_codes_hooks_around_an_automatic_compaction(claude):
    claude.configure(settings_for("claude-code"))
    notes = write(claude.project / "notes.txt", f"zeppelin {marker('notes')}")
    full = Reply(calls=(claude.shell("true"),), usage=Usage(input=990_000))
    with running(claude) as say:
        say(marker("ask"), [claude.read(notes), "Read."])
        _, summary, after, recalled = say("Go on", [full, recalling(claude, "zeppelin"), "Done."])
        assert line_for(claude) is None
    instructions = json.dumps(summary.body["messages"][-1]).partition("Preserve: ")[2]
    assert "Go on" in instructions
    assert markers_in(after.text) == {"ask"}
    assert "notes" in markers_in(json.dumps(blocks(recalled, "tool_result")))


def test_the_plugin_trims_in_place_and_otherwise_leaves_the_summary(claude):
    advice = claude.ctxdu("setup").stderr
    (program, *_), variables = claude.command("", [])
    for command in re.findall(r"^ +claude (.+)", advice, re.M):
        outcome = claude.start([program, *command.split()], variables)
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    write(claude.project / "deep/CLAUDE.md", marker("nested"))
    old, kept, later = (
        claude.read(write(claude.project / name, long_text(Path(name).name)))
        for name in ("deep/old", "kept", "later")
    )
    writing = ToolCall("Bash", {"command": f"cat > new.txt <<'END'\n{long_text('written')}\nEND"})
    work = [
        Reply(marker("plan"), calls=(kept, writing, later), thinking=marker("thought")),
        Reply(long_text("chatter"), calls=(old,), thinking="Hm."),
        *[claude.shell("true")] * 6,
        marker("answer"),
    ]

    def recall_each_stub(request):
        commands = re.findall(r"ctxdu recall --id [\w/]+", request.text)
        return Reply("Recalling.", calls=tuple(map(claude.shell, commands)))

    with running(claude) as say:
        *_, before = say(marker("ask"), work)
        say("Go on", ["Done."])
        assert say(line_for(claude, {"old", "written", "chatter"})) == []
        trimmed, recalled = say("Go on", [recall_each_stub, "Done."])
        gone = markers_in(before.text) - markers_in(trimmed.text)
        assert gone - {"thought"} == {"old", "written", "chatter"}
        assert "nested" in markers_in(trimmed.text)  # It was attached to a result that was cut.
        assert RECALL_HINT not in trimmed.text
        uses, results = blocks(trimmed, "tool_use"), blocks(trimmed, "tool_result")
        assert [one["id"] for one in uses] == [one["id"] for one in blocks(before, "tool_use")]
        assert {one["tool_use_id"] for one in results} == {one["id"] for one in uses}
        assert not any(one.get("is_error") for one in results)
        answers = blocks(recalled, "tool_result")[len(results) :]
        assert not any(one.get("is_error") for one in answers)
        assert markers_in(json.dumps(answers)) == gone - {"thought"}
        say("Go on", ["Done."])
        assert say(line_for(claude, {"later", "old", "written", "chatter"})) == []
    assert line_for(claude) is None

    with running(claude, "--resume", claude.log().stem) as say:
        [resumed] = say("Go on", ["Done."])
        assert not any(one.get("is_error") for one in blocks(resumed, "tool_result"))
        assert markers_in(resumed.text) - {"thought"} == {"ask", "plan", "kept", "nested", "answer"}
        [summary] = say("/compact ctxdu-trim 0123456789")
        assert asks_for_summary(summary) and summary.text.count("Preserve: ") == 1
        [after] = say("Go on", ["Done."])
        assert after.text.count(RECALL_HINT) == 1
        [first_log] = claude.logs()
        say("/clear")
        say("Anew", ["Done."])
        [second_log] = set(claude.logs()) - {first_log}
        # A turn does not wait for the plugin to announce its session.
        assert any(time.sleep(0.1) or line_for(claude, log=second_log) for _ in range(300))
        assert line_for(claude, log=first_log) is None


def test_codexs_hook_once_and_whole(tmp_path):
    with Codex(tmp_path) as codex:
        write(codex.home / ".codex/hooks.json", settings_for("codex"))
        write(codex.project / "notes.txt", f"zeppelin {marker('notes')}")
        with codex.app_server() as app:
            [listed] = app._ask("hooks/list")["data"][0]["hooks"]
        # What trusting it under /hooks writes.
        codex.configure(f'hooks.state."{listed["key"]}".trusted_hash = "{listed["currentHash"]}"')
        with codex.app_server() as app:
            thread = app.start()
            app.say(thread, marker("ask"), [codex.read("notes.txt"), "Read."])
            # More of the user's words than Codex keeps, and than it takes from a hook.
            for number in range(24):
                app.say(thread, f"{number} " + "不要推送。" * 400, ["Yes."])
            app.compact(thread, "A summary.")
            after, recalled = app.say(thread, "Go on", [recalling(codex, "zeppelin"), "Done."])
            [later] = app.say(thread, "And on", ["Done."])
    [given] = (json.dumps(one) for one in after.body["input"] if RECALL_HINT in json.dumps(one))
    assert len(given) > 10_000 and "truncated" not in given
    assert "notes" in markers_in(recalled.text) - markers_in(after.text)
    assert later.text.count(RECALL_HINT) == 1


def test_geminis_hook_once_after_a_compression(tmp_path):
    with Gemini(tmp_path, **settings_for("gemini")) as gemini:
        gemini.model.aside = lambda _: "<state_snapshot>A summary.</state_snapshot>"
        notes = write(gemini.project / "notes.txt", f"zeppelin {marker('notes')}\n{prose(400)}")
        gemini.run(marker("ask"), [gemini.read(notes), "Read."])
        log = gemini.log()
        full = Reply(calls=(gemini.shell("true"),), usage=Usage(input=600_000))
        *_, compressed = gemini.resume("Go on", [full, "Done."], log=log)
        assert RECALL_HINT not in compressed.text and not markers_in(compressed.text)
        after, recalled = gemini.resume("More", [recalling(gemini, "zeppelin"), "Done."], log=log)
        [later] = gemini.resume("And on", ["Done."], log=log)
        assert RECALL_HINT not in json.dumps(gemini.report(log)["work"]["requests"])
    assert markers_in(after.text) == {"ask"}
    assert "notes" in markers_in(recalled.text)
    assert RECALL_HINT not in json.dumps(later.body["contents"][-1])
