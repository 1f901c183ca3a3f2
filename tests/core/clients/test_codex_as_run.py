"""What the conformance suite shows of Codex, on files written by hand."""

from pathlib import Path

import pytest

from support import items_of, write
from support.logs import CodexLog
from support.reviews import codes, listed, loaded, review_of, skill

PROMPT = "You mend shopping carts."
SKILLS = "repo/.agents/skills"
FRONT_MATTER = "---\ndescription: Ships it\n---\n"


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


def report_of(ctxdu, log):
    log.ask("Mend the cart")
    log.use("shell", {"cmd": "ls"}, "cart.py")
    write("rollout.jsonl", log.text())
    return ctxdu("report", "rollout.jsonl", "--json").json


def labels(data, component):
    return [item["label"] for item in items_of(data, component)]


@pytest.mark.parametrize("is_compacted", [False, True])
def test_a_prompt_and_tools_in_the_history_count_once(ctxdu, is_compacted):
    log = CodexLog(base_instructions={"text": PROMPT})
    tools = [{"type": "namespace", "name": "cart", "tools": [{"name": "add"}, {"name": "pay"}]}]
    prompt = {
        "type": "message",
        "role": "developer",
        "content": [{"type": "input_text", "text": PROMPT}],
        "internal_chat_message_metadata_passthrough": {
            "content_item_kinds": ["model.base_instructions"]
        },
    }
    opening = [{"type": "additional_tools", "tools": tools}, prompt]
    for item in opening:
        log.add("response_item", item)
    if is_compacted:
        log.add("compacted", {"message": "So far", "replacement_history": opening})
    data = report_of(ctxdu, log)
    assert labels(data, "system").count("System prompt") == 1
    assert {"Schema of add", "Schema of pay"} <= set(labels(data, "tools"))
    assert not any(PROMPT in item["label"] for part in data["components"] for item in part["items"])


def test_bookkeeping_is_no_item_and_no_warning(ctxdu):
    plain, log = CodexLog(), CodexLog()
    log.add("id_allocation", {"next": 4})
    log.add("security_risk_score", {"score": 0})
    log.add("response_item", {"type": "configuration_update", "reasoning": {"effort": "high"}})
    data = report_of(ctxdu, log)
    assert data["warnings"] == []
    assert labels(data, "conversation") == labels(report_of(ctxdu, plain), "conversation")


def test_descriptions_are_listed_only_on_request(review, ctxdu):
    skill(SKILLS, "ship", "Ships it")
    assert listed(review("codex")) == ["ship"]
    assert "- ship: (file: r0/ship/SKILL.md)" in ctxdu("bundle", "repo", "--client", "codex").out
    write("repo/.codex/config.toml", "features.omit_skill_descriptions = false")
    assert "- ship: Ships it (file" in ctxdu("bundle", "repo", "--client", "codex").out
    write("repo/.codex/config.toml", "skills.include_instructions = false")
    assert listed(review("codex")) == []


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("ship/skill.md", FRONT_MATTER, "misplaced-skill"),
        ("a/b/c/d/e/f/ship/SKILL.md", FRONT_MATTER, "misplaced-skill"),
        ("ship/SKILL.md", "\ufeff" + FRONT_MATTER, "unlisted"),
        ("ship/SKILL.md", "\n" + FRONT_MATTER, "unlisted"),
        ("s" * 65 + "/SKILL.md", FRONT_MATTER, "unlisted"),
    ],
)
def test_a_skipped_skill_is_reported(review, path, text, code):
    write(f"{SKILLS}/{path}", text)
    data = review("codex")
    assert (listed(data), codes(data)) == ([], [code])


def test_a_skill_inside_a_plugin_takes_its_name(review):
    skill(SKILLS, "ship")
    write("repo/.claude-plugin/plugin.json", {"name": "shop"})
    assert listed(review("codex")) == ["shop:ship"]


@pytest.mark.parametrize(
    ("trust", "files", "point"),
    [("trusted", 2, 50_000), ("", 1, 244_800), ("untrusted", 0, 244_800)],
)
def test_a_projects_settings_need_trust(review, ctxdu, home, trust, files, point):
    write("repo/AGENTS.md", "Root")
    write("repo/app/TEAM.md", "Team")
    settings = (
        'project_doc_fallback_filenames = ["TEAM.md"]\nmodel_auto_compact_token_limit = 50000'
    )
    write("repo/.codex/config.toml", settings)
    root = Path("repo").resolve()
    write(home / ".codex/config.toml", f"projects.'{root}'.trust_level = '{trust}'")
    data = review("codex", "repo/app")
    assert len(loaded(data)) == files
    assert ("not-read" in codes(data)) == (trust != "trusted")
    log = CodexLog(cwd=str(root))
    log.add("event_msg", {"type": "task_started", "model_context_window": 258_400})
    assert report_of(ctxdu, log)["budget"] == point


def test_the_request_for_a_summary_is_paid_for_but_is_no_turn(ctxdu):
    log = CodexLog()
    log.ask("Mend the cart")
    for response, prompt in (("turn", 9_000), ("summary", 7_000)):
        log.add(
            "response_item", {"type": "message", "role": "assistant", "content": [{"text": "Hm"}]}
        )
        usage = {"input_tokens": prompt, "output_tokens": 5}
        log.add("token_usage_record", {"response_id": response, "usage": usage})
        log.add("event_msg", {"type": "token_count", "info": {"last_token_usage": usage}})
    log.add("compacted", {"message": "Hm", "compaction_response_id": "summary"})
    write("rollout.jsonl", log.text())
    data = ctxdu("report", "rollout.jsonl", "--json", "--spend").json
    assert (data["transcript"]["reported"], data["spend"]["input"]) == (9_000, 16_000)


def test_a_character_cut_by_the_limit_is_sent_as_a_replacement(ctxdu):
    write("repo/AGENTS.md", "Caf\u00e9")
    write("repo/.codex/config.toml", "project_doc_max_bytes = 4")
    assert "Caf\ufffd" in ctxdu("bundle", "repo", "--client", "codex").out


def test_a_long_description_ends_in_three_dots(ctxdu):
    skill(SKILLS, "ship", "x" * 1100)
    write("repo/.codex/config.toml", "features.omit_skill_descriptions = false")
    assert f": {'x' * 1021}... (file" in ctxdu("bundle", "repo", "--client", "codex").out
