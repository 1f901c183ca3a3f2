import json
import os
import queue
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctxdu.clients.claude_code import scan
from ctxdu.inspection.sessions import LiveSessions, read_sessions
from ctxdu.io.cache import cache_folder
from ctxdu.model.options import Options
from ctxdu.sessions.spend import spend_of
from ctxdu.sources import load
from ctxdu.sources.transcript.follower import whole_thread
from support import CORPUS, write
from support.logs import ClaudeLog, CodexLog, gemini_records

DAY = 86_400


@pytest.fixture
def project(home):
    return home / ".claude/projects/-app"


def chat(request="Fix the parser", size=30_000, ids="m", **common):
    log = ClaudeLog(**common)
    log.size = size
    log.ask(request)
    log.read("parser.py", "x = 1\n" * 200)
    log.say("Done.")
    for record in log.records:
        if record["type"] == "assistant":
            record["message"]["id"] = ids + record["message"]["id"]
    return log


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def rows(ctxdu, *flags):
    outcome = ctxdu("sessions", "--json", *flags)
    assert outcome.status == 0
    return outcome.json["sessions"]


def titles(found):
    return [row["title"] for row in found]


def test_an_empty_home_has_no_rows(ctxdu):
    data = ctxdu("sessions", "--json").json
    assert (data["schema"], data["kind"], data["sessions"]) == (1, "sessions", [])
    assert (data["spend"]["calls"], data["spend"]["cost"]) == (0, None)
    assert "No transcripts" in ctxdu("sessions").out


def test_a_row_agrees_with_the_report_and_follows_settings(ctxdu, project, home):
    path = chat().save(project / "a.jsonl")
    rows(ctxdu)
    write(home / ".claude/settings.json", {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000"}})
    (row,) = rows(ctxdu)
    report = ctxdu("report", path, "--json").json
    assert (row["cwd"], row["title"], row["error"]) == ("/app", "Fix the parser", None)
    assert row["compacts_at"] == report["budget"] == 67_000
    assert row["until_compaction"] == report["budget"] - report["used"]
    for key in ("client", "model", "reported", "window"):
        assert row[key] == report["transcript"][key]


def test_the_fullest_of_those_in_use_comes_first_and_flags_choose_others(ctxdu, project):
    for name, size, age in (("low", 30_000, 0), ("high", 160_000, 60), ("old", 165_000, 9 * DAY)):
        aged(chat(name, size, ids=name).save(project / f"{name}.jsonl"), age)
    assert titles(rows(ctxdu)) == ["high", "low"]
    assert titles(rows(ctxdu, "--since", "all")) == ["high", "low", "old"]
    assert titles(rows(ctxdu, "--sort", "recent")) == ["low", "high"]
    assert rows(ctxdu, "--client", "codex") == []
    filtered = ctxdu("sessions", "--json", "--filter", "LOW").json
    assert (titles(filtered["sessions"]), filtered["spend"]["calls"]) == (["low"], 2)
    assert ctxdu("sessions", "--since", "soon").status == 2


def test_an_agent_is_working_until_it_answers_or_falls_silent(ctxdu, project):
    log = chat()
    log.save(project / "a.jsonl")
    assert not rows(ctxdu)[0]["working"]
    log.ask("Go on")
    path = log.save(project / "a.jsonl")
    assert rows(ctxdu)[0]["working"]
    aged(path, 3600)
    assert not rows(ctxdu)[0]["working"]


@pytest.mark.parametrize("age_of_original", [0, 100])
def test_a_resumed_transcripts_copies_count_once_with_the_most_output(
    ctxdu, project, age_of_original
):
    log = chat()
    aged(log.save(project / "original.jsonl"), age_of_original)
    whole = rows(ctxdu)[0]["spend"]
    log.records[-1]["message"]["usage"]["output_tokens"] = 1
    aged(log.save(project / "resumed.jsonl"), 50)
    assert ctxdu("sessions", "--json").json["spend"] == whole


def test_subagents_nest_in_all_three_layouts(ctxdu, project):
    parent = chat("parent")
    inline = chat("inline", ids="i", isSidechain=True).records
    for record in inline:
        record["uuid"] += "i"
        record["parentUuid"] = record["parentUuid"] and record["parentUuid"] + "i"
    parent.records += inline
    parent.save(project / "s1.jsonl")
    chat("beside", ids="b", isSidechain=True, agentId="b").save(project / "agent-b.jsonl")
    below = chat("below", ids="c", isSidechain=True, agentId="c")
    aged(below.save(project / "s1/subagents/agent-c.jsonl"), 30 * DAY)
    data = ctxdu("sessions", "--json").json
    (row,) = data["sessions"]
    assert sorted(titles(row["subagents"])) == ["below", "beside", "inline"]
    assert (row["spend"]["calls"], data["spend"]["calls"]) == (2, 6)  # One is too old to count.
    assert ctxdu("sessions", "--since", "all", "--json").json["spend"]["calls"] == 8
    assert "└ inline" in ctxdu("sessions").out


def test_a_codex_subagent_nests(ctxdu, home):
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}
    for name, header in (("p", {}), ("child", {"source": spawned})):
        log = CodexLog(id=name, **header)
        log.ask(name)
        log.usage(10)
        log.save(home / f".codex/sessions/2026/01/01/rollout-{name}.jsonl")
    (row,) = rows(ctxdu)
    assert (row["title"], titles(row["subagents"])) == ("p", ["child"])


def test_each_damaged_file_is_one_marked_row(ctxdu, project, home):
    chat("sound").save(project / "a.jsonl")
    write(project / "torn.jsonl", chat("torn", ids="t").text() + "{oops\n")
    (project / "noise.jsonl").write_bytes(bytes(range(256)))
    (project / "folder.jsonl").mkdir()
    write(home / ".codex/sessions/rollout-x.jsonl", "not a log\n")
    write(home / ".local/share/opencode/opencode.db", "not a database")
    found = rows(ctxdu)
    assert len(found) == 6
    assert [row["title"] for row in found if not row["error"]] == ["sound"]


def test_a_lone_surrogate_is_no_damage(ctxdu, project):
    chat("cut \ud83d here").save(project / "a.jsonl")
    (row,) = rows(ctxdu)
    assert (row["error"], row["spend"]["calls"]) == (None, 2)


def test_neither_a_title_nor_the_index_holds_a_secret_or_the_conversation(ctxdu, project, home):
    secret = "ghp_" + "a1" * 20
    chat(f"Use {secret}").save(project / "a.jsonl")
    assert titles(rows(ctxdu)) == ["Use <redacted>"]
    (entry,) = (cache_folder() / "sessions").iterdir()
    assert secret not in entry.read_text()
    assert "x = 1" not in entry.read_text()
    (project / "a.jsonl").unlink()
    rows(ctxdu)
    assert not entry.exists()


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:90]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"3", b"4")),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_harm_to_the_index_changes_no_result(ctxdu, project, home, harm):
    chat().save(project / "a.jsonl")
    before = ctxdu("sessions", "--json", "--ranking").json
    entries = [*cache_folder().glob("sessions/*"), *cache_folder().glob("ranking/*")]
    assert len(entries) == 2
    for entry in entries:
        harm(entry)
    assert ctxdu("sessions", "--json", "--ranking").json == before


def test_copies_that_run_at_once_agree(project):
    for number in range(10):
        chat(ids=str(number)).save(project / f"{number}.jsonl")
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(read_sessions, [None] * 3))
    assert results == [read_sessions(None)] * 3


def test_a_growing_log_is_read_from_where_it_was_left(ctxdu, project, home, monkeypatch):
    log = chat()
    log.add("progress", data="x" * 1_100_000)
    log.compact("So far, so good.")
    log.say("Going on.")
    whole = log.text()
    path = write(project / "a.jsonl", whole[:-40])
    assert rows(ctxdu)[0]["error"] is None
    path.write_text(whole)
    skimmed, skim = [], scan._head_of
    monkeypatch.setattr(scan, "_head_of", lambda line: skimmed.append(line) or skim(line))
    resumed = rows(ctxdu)
    assert len(skimmed) == 1
    shutil.rmtree(cache_folder())
    assert resumed == rows(ctxdu)
    path.write_text(chat("Rewritten").text() + json.dumps({"type": "mode", "x": "y" * 1_200_000}))
    assert titles(rows(ctxdu)) == ["Rewritten"]


def test_the_ranking_charges_a_copied_call_once(ctxdu, project):
    chat().save(project / "a.jsonl")
    alone = ctxdu("sessions", "--json", "--ranking").json["ranking"]
    assert ("file", "app/parser.py") in [(one["kind"], one["name"]) for one in alone]
    chat().save(project / "b.jsonl")
    assert ctxdu("sessions", "--json", "--ranking").json["ranking"] == alone
    assert "line ranges" in ctxdu("sessions", "--ranking").out


def test_the_live_table_shows_new_and_growing_transcripts(project):
    published = queue.SimpleQueue()

    def wait_for(is_wanted):
        while not is_wanted(latest := published.get(timeout=30)):
            pass
        return latest

    live = LiveSessions(None, published.put)
    live.start()
    try:
        wait_for(lambda sessions: not sessions.rows)
        log = chat()
        log.save(project / "a.jsonl")
        wait_for(lambda sessions: sessions.spend.calls == 2)
        log.say("And more.")
        log.save(project / "a.jsonl")
        assert len(wait_for(lambda sessions: sessions.spend.calls == 3).rows) == 1
    finally:
        live.close()


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is not beside this checkout")
def test_real_rows_agree_with_the_ordinary_readers(ctxdu, project, home):

    shutil.copytree(CORPUS / "transcripts/claude-code", project)
    shutil.copytree(CORPUS / "transcripts/codex", home / ".codex/sessions")
    shutil.copytree(CORPUS / "transcripts/gemini", home / ".gemini/tmp/app/chats")
    shutil.copytree(CORPUS / "pi", home / ".pi/agent/sessions/app")
    sessions, _ = read_sessions(None)
    assert len({row.client for row in sessions.rows}) == 4
    for row in (member for top in sessions.rows for member in top.family()):
        context = load(row.link.path, Options(rough=True, history=True, session=row.link.session))
        transcript = context.facts.transcript
        expected = (transcript.reported, transcript.window, context.budget, transcript.model)
        assert (row.reported, row.window, row.compacts_at, row.model) == expected, row.link
        spend = spend_of(whole_thread(Path(row.link.path), row.link.session).calls)
        assert row.spend == pytest.approx(spend), row.link


def test_a_filter_that_matches_nothing_is_named(ctxdu):
    assert "match the filter 'zzzz'" in ctxdu("sessions", "--filter", "zzzz").out


@pytest.mark.parametrize("order", ["spend", "cost"])
def test_sort_by_spend_and_rank_a_long_path(ctxdu, project, order):
    dear = ClaudeLog()
    dear.ask("dear")
    dear.read("/app/" + "folder/" * 15 + "ledger.py", "words " * 500)
    dear.say("Done")
    dear.save(project / "dear.jsonl")
    cheap = ClaudeLog("claude-haiku-4-5")
    cheap.ask("cheap")
    cheap.say("Done")
    cheap.save(project / "cheap.jsonl")
    costs = [
        row["spend"]["cost"]
        for row in ctxdu("sessions", "--sort", order, "--json").json["sessions"]
    ]
    assert costs[0] > costs[1]
    assert "folder/ledger.py" in ctxdu("sessions", "--ranking").out


def test_calls_that_share_an_id_but_not_a_size_count_as_in_a_report(ctxdu, project):
    log = chat()
    for record in log.records:
        if record["type"] == "assistant":
            record["message"]["id"] = "redacted"
    path = log.save(project / "a.jsonl")
    in_report = ctxdu("report", path, "--json", "--spend").json["spend"]["calls"]
    assert ctxdu("sessions", "--json").json["spend"]["calls"] == in_report == 2


def test_geminis_subagent_nests_under_its_parent(ctxdu, home):
    chats = home / ".gemini/tmp/app/chats"
    for name, id in (("session-1.jsonl", "g1"), ("g1/child.jsonl", "g2")):
        records = [{"sessionId": id, "projectHash": "h"}, *gemini_records()[1:]]
        write(chats / name, "".join(json.dumps(record) + "\n" for record in records))
    (row,) = ctxdu("sessions", "--json").json["sessions"]
    assert [Path(child["path"]).name for child in row["subagents"]] == ["child.jsonl"]


def test_the_second_process_indexes_what_the_first_would(ctxdu, project, monkeypatch):
    for number in range(3):
        chat(ids=f"s{number}").save(project / f"{number}.jsonl")
    expected = ctxdu("sessions", "--json").json
    shutil.rmtree(cache_folder() / "sessions")
    subprocess.run([sys.executable, "-m", "ctxdu.sessions.catalog", "", "", "verdicts"], check=True)
    monkeypatch.setattr("ctxdu.sessions.index._scanned", lambda *_: pytest.fail("read again"))
    assert ctxdu("sessions", "--json").json == expected


def test_the_second_process_ends_with_the_first_and_changes_no_result(ctxdu, project, monkeypatch):
    for number in range(70):
        chat(ids=f"s{number}").save(project / f"{number}.jsonl")
    started = []
    start = subprocess.Popen
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    cold = ctxdu("sessions", "--json").json
    assert cold == ctxdu("sessions", "--json").json
    assert [process.poll() is not None for process in started] == [True]
