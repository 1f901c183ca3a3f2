import json
import re
import shlex
import unicodedata

import pytest

from ctxdu.compaction import logged_items
from ctxdu.tokens import tokenizer_named
from support import prose
from support.logs import ClaudeLog, CodexLog

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def at(minute):
    return {"timestamp": f"2026-03-01T10:{minute:02}:00Z"}


def log_of(*requests):
    log = ClaudeLog()
    for minute, request in enumerate(requests):
        log.ask(request, **at(minute))
        log.say("Noted")
    return log


def texts(outcome):
    return [match["text"] for match in outcome.json["matches"]]


def size_of(text):
    return max(tokenizer_named(name).count(text) for name in ("claude", "o200k_base"))


def in_home(home, name):
    project = home / ".claude" / "projects" / "-app"
    project.mkdir(parents=True, exist_ok=True)
    return project / f"{name}.jsonl"


def test_the_phrase_comes_first_then_all_words_then_most_and_the_newest_first(ctxdu):
    said = ["old Retry  limit\nthree", "new retry limit three", "three: limit each retry"]
    path = log_of(*said, "a retry limit", "only three").save()
    found = ctxdu("recall", "retry limit three", "--in", path, "--json")
    assert texts(found) == [said[1], said[0], said[2], "a retry limit"]
    assert found.json["matches"][0]["time"] == "2026-03-01T10:01:00Z"


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        (unicodedata.normalize("NFD", "le café est fermé"), "CAFÉ EST"),
        ("die Straße", "STRASSE"),
        ("不要修改数据库的结构", "修改数据库"),
        ("НЕ ТРОГАЙ базу", "не трогай"),
        ("İstanbul sunucusu", "istanbul"),
        ("डेटाबेस मत बदलो", "मत बदलो"),
        ('see "C:\\new\\a.txt" 🙂', '"c:\\new\\a.txt" 🙂'),
    ],
)
def test_any_script_case_and_form_is_found_though_the_log_escapes_it(ctxdu, home, said, asked):
    path = in_home(home, "a")
    path.write_text("".join(f"{json.dumps(one)}\n" for one in log_of(said, "other").records))
    assert texts(ctxdu("recall", asked, "--all", "--json")) == [said]


def test_text_that_is_escaped_twice_is_found_and_readable(ctxdu):
    log = CodexLog()
    log.ask("Go")
    log.use("shell", {"command": ["cat"]}, json.dumps({"note": "修改数据库"}))
    assert "修改数据库" in ctxdu("recall", "数据库", "--in", log.save()).out


def test_it_says_what_is_still_in_the_context_and_shows_the_lines_around(ctxdu):
    log = log_of("Start")
    log.read("a.txt", "é\n" * 900 + "before\nthe port is 8431\nafter\n" + "x\n" * 900)
    log.compact("We worked.")
    log.ask("Is the port open?")
    path = log.save()
    matches = ctxdu("recall", "the port", "--in", path, "--json").json["matches"]
    assert {one["label"]: one["in_context"] for one in matches} == {
        "You: Is the port open?": True,
        "Read a.txt": False,
    }
    assert matches[1]["text"] == "é\nbefore\nthe port is 8431\nafter\nx"


def test_subagents_are_searched(ctxdu, tmp_path):
    (tmp_path / "log" / "subagents").mkdir(parents=True)
    child = ClaudeLog(isSidechain=True, agentId="a1")
    child.ask("Look for the quagga")
    child.save(tmp_path / "log" / "subagents" / "agent-a1.jsonl")
    (match,) = ctxdu("recall", "quagga", "--in", log_of("Go").save(), "--json").json["matches"]
    assert not match["in_context"]
    assert ctxdu("recall", "--id", match["id"]).out == "Look for the quagga\n"


def test_echoes_come_after_the_source(ctxdu):
    log = log_of("limit the retry")
    for number in range(30):
        log.use("Bash", {"command": "ctxdu recall retry limit"}, f"retry limit {number}", **at(30))
    assert (
        texts(ctxdu("recall", "retry limit", "--in", log.save(), "--json"))[0] == "limit the retry"
    )


def test_a_stub_leads_back_from_any_folder_and_nothing_is_found_twice(
    ctxdu, tmp_path, home, monkeypatch
):
    log, whole = log_of("Mind the quagga"), f"{prose(900)}\nthe zebra is here\n::ends\n"
    log.read("a.txt", whole)
    log.say("Read")
    log.ask("Go on")
    log.say("Done")
    copy = tmp_path / "copy.jsonl"
    assert ctxdu("trim", log.save(), "--drop", "tool_results/0000000002", "-o", copy).status == 0
    monkeypatch.chdir(home)
    (command,) = set(re.findall(r"ctxdu (recall --id [\d/]+)", copy.read_text()))
    assert ctxdu(*command.split()).out == whole
    assert ctxdu("recall", "--id", "tool_results/0000000002", "--in", copy).out == whole
    for word, in_context in (("quagga", True), ("zebra", False)):
        matches = ctxdu("recall", word, "--in", copy, "--json").json["matches"]
        assert [one["in_context"] for one in matches] == [in_context]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"zebra" not in stored
    assert b"quagga" not in stored


def test_an_id_that_comes_again_in_a_later_window_keeps_its_own_text(ctxdu):
    log = log_of("Go")
    for output in ("first quagga", "second quagga"):
        log.respond({"type": "tool_use", "id": "call_0", "name": "Bash", "input": {}})
        log.result("call_0", output)
        log.compact("Summary")
    matches = ctxdu("recall", "quagga", "--in", log.save(), "--json").json["matches"]
    printed = [ctxdu("recall", "--id", one["id"]).out for one in matches]
    assert printed == ["second quagga\n", "first quagga\n"]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_output_is_within_the_budget(ctxdu, flags):
    path = log_of(*(f"quagga {number} 数据库 {prose(80)}" for number in range(40))).save()
    for budget in (500, 1200):  # The JSON holds the long path of the log.
        out = ctxdu("recall", "quagga", "--in", path, "--budget", budget, *flags).out
        assert "quagga 39" in out
        assert "more" in out.lower()
        assert size_of(out) <= budget
    assert ctxdu("recall", "quagga", "--in", path, "--budget", 5, *flags).status == 2


def test_an_item_that_is_cut_leads_to_its_rest_and_no_cut_shows_a_secret(ctxdu):
    whole = " ".join(f"{SECRET} {number}" for number in range(150))
    path = log_of(whole).save()
    command = ["recall", "--id", "conversation/u00000", "--in", path, "--json", "--budget", "600"]
    pieces = []
    while command:
        outcome = ctxdu(*command)
        assert size_of(outcome.out) <= 600
        assert "a1B2" not in outcome.out
        pieces += texts(outcome)
        command = shlex.split(outcome.json["rest"] or "")[1:]
    assert len(pieces) > 1
    assert (
        "".join(pieces) + "\n" == ctxdu("recall", "--id", "conversation/u00000", "--in", path).out
    )


def test_a_secret_neither_matches_nor_shows_in_a_label(ctxdu):
    log = log_of("Go")
    log.use("Bash", {"command": f"deploy {'x' * 66}/{'y' * 8}={SECRET}"}, "quagga")
    path = log.save()
    out = ctxdu("recall", "quagga", "--in", path).out
    assert "Bash deploy" in out
    assert "ghp_" not in out
    assert texts(ctxdu("recall", SECRET[:20], "--in", path, "--json")) == []


def test_all_parses_only_the_logs_that_may_match(ctxdu, home, monkeypatch):
    wanted = log_of("the quagga").save(in_home(home, "a"))
    log_of("the zebra").save(in_home(home, "b"))
    in_home(home, "c").write_text("the quagga, in no log")
    parsed, whole_thread = [], logged_items.whole_thread

    def reading(path, session):
        parsed.append(path.name)
        return whole_thread(path, session)

    monkeypatch.setattr(logged_items, "whole_thread", reading)
    found = ctxdu("recall", "the quagga", "--all", "--json")
    assert [one["path"] for one in found.json["matches"]] == [str(wanted)]
    assert sorted(parsed) == ["a.jsonl", "c.jsonl"]
    assert "c.jsonl: it is not a transcript" in found.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either WORDS"),
        (["word"], "it has no transcript"),
        (["word", "--in", "gone.jsonl"], "gone.jsonl"),
        (["--id", "123456789/123456789"], "is not known here"),
        (["--id", "nothing", "--in", "log.jsonl"], "there is no item"),
    ],
)
def test_bad_input_is_named(ctxdu, arguments, cause):
    log_of("Go").save()
    outcome = ctxdu("recall", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
