"""However a file was saved, it gives the same result as the clean one."""

import json
import unicodedata

import pytest

from support import write
from support.logs import ClaudeLog, CodexLog, gemini_records, opencode_export

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def transcript(log):
    log.ask("Café, s'il vous plaît")
    log.use("Bash", {"command": "ls"}, "résumé.txt")
    return as_lines(log.records)


TICKET = "---\nid: t-1\nstatus: open\ndeps:\n  - t-0\n---\n# Café\n\nDo it.\n"
EXPORT = opencode_export(
    ("user", None, [{"type": "text", "text": "Café"}], {}), ("assistant", 900, [], {})
)
# name: its text, and what to run on the folder that holds it
FILES = {
    "ctxdu.yaml": ("budget: 900\nplan:\n  - Café\n", ["."]),
    "r.jsonl": ('{"skill_id": "café", "result": 1}\n{"skill_id": "b"}\n', ["memory.yaml"]),
    "s/SKILL.md": ("---\nname: café\ndescription: Résumé.\n---\n", ["skills.yaml"]),
    "PLAN.md": ("# Plan\n- [x] Café\n- [ ] Thé\n", ["plan.yaml"]),
    ".tickets/t-1.md": (TICKET, [".", "--task", "t-1"]),
    ".work/config.yaml": ("context:\n  max_tokens_per_task: 3000 # é\n", [".", "--task", "t-1"]),
    "body.json": (
        '{"model": "gpt-4o",\n"messages": [{"role": "user", "content": "Café"}]}',
        ["body.json"],
    ),
    "claude.jsonl": (transcript(ClaudeLog()), ["claude.jsonl"]),
    "codex.jsonl": (transcript(CodexLog()), ["codex.jsonl"]),
    "gemini.jsonl": (as_lines(gemini_records()), ["gemini.jsonl"]),
    "opencode.json": (json.dumps(EXPORT, indent=1, ensure_ascii=False), ["opencode.json"]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_encoding_and_line_ending(ctxdu, name, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    monkeypatch.chdir(write("my projé 日本/.tickets/t-1.md", TICKET).parents[1])
    write("memory.yaml", "working_memory: r.jsonl")
    write("skills.yaml", "skill_index: s")
    write("plan.yaml", "plan: PLAN.md")
    text, arguments = FILES[name]
    write(name, text)
    clean = ctxdu("report", *arguments, "--json").json
    assert clean["used"]
    for form, save in FORMS.items():
        write(name, save(text))
        found = ctxdu("report", *arguments, "--json").json
        assert (form, found["used"], found["budget"], found["warnings"]) == (
            form,
            clean["used"],
            clean["budget"],
            [],
        )


@pytest.mark.parametrize(
    "text",
    [
        "BUDGET: 8,000\nSkill-Index:\n\tpdf: Reads\n",
        "budget: 8k\nskill index: {pdf: Reads}",
        "```yaml\nbudget:\u00a08_000\nskill_index: {pdf: Reads}\n```\n",
        '{"budget": "8 000", "skill_index": {"pdf": "Reads"}}',
    ],
)
def test_the_ways_that_people_type_a_context_file(ctxdu, text):
    data = ctxdu("report", write("c.yaml", text), "--json").json
    assert (data["budget"], data["components"][0]["items"][0]["label"]) == (8000, "pdf")


def test_colour_codes_and_decomposed_accents_stay_as_they_are(ctxdu):
    step = unicodedata.normalize("NFD", "\x1b[32mCafé\x1b[0m")
    assert step in ctxdu("bundle", write("c.yaml", f"plan:\n  - {step}")).out


def test_lines_saved_as_one_array_and_numbers_saved_as_text(ctxdu):
    log = ClaudeLog()
    log.say("Hello")
    text = json.dumps(log.records, indent=1).replace("19997", '"19997"')
    assert ctxdu("report", write("a.jsonl", text), "--json").json["used"] == log.size


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a": 1,\n}', "comma"), ('// note\n{"a": 1}', "no comments")]
)
def test_near_json_is_refused_with_its_cause(ctxdu, text, cause):
    assert cause in ctxdu("report", write("a.json", text)).err
