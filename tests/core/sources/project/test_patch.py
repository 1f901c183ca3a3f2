"""Remedies as a patch that git takes, with a preview that comes true."""

from pathlib import Path

import pytest

from support import prose, write
from support.patches import apply_patch, log_sessions_without_skills

HUGE = prose(200, "Rule")
REPEAT = "Run the whole test suite before you push, and read every failure to its end."
TOKEN = "ghp_" + "a1B2" * 9
KEY = (
    "-----BEGIN PRIVATE KEY-----\n"
    + "QUJD" * 16
    + "\n"
    + "REVG" * 16
    + "\n-----END PRIVATE KEY-----"
)


def skills(number, folder=".claude", sentences=1):
    for index in range(number):
        front = f"name: s{index}\ndescription: {prose(sentences + index % 3, f'Use{index}')}"
        write(f"{folder}/skills/s{index}/SKILL.md", f"---\n{front}\n---\nBody\n")


def places(ctxdu):
    return [finding["place"] for finding in ctxdu("report", ".", "--json").json["findings"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_several_remedies_apply_however_the_files_were_saved(ctxdu, newline, mark, ending):
    def saved(text):
        return (mark + text + ending).replace("\n", newline).encode()

    rule = Path(".claude/rules/règles du jeu.md")
    rule.parent.mkdir(parents=True)
    rule.write_bytes(saved(f"{REPEAT}\n\n# Big\n\n{HUGE}\n\n# Big\n\n{REPEAT}\n\n{HUGE} Too."))
    Path("AGENTS.md").write_bytes(saved(f"# Top\n\n{REPEAT}"))
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    applied = apply_patch(ctxdu, "--client", "claude-code", moves=True)
    assert applied.previewed == applied.real > 2000
    left = rule.read_bytes().decode()
    assert left.startswith(mark + newline + "# Big") and REPEAT not in left
    assert "agent-docs/big-2.md" in left and left.count("\n") == left.count(newline)
    assert HUGE in Path("agent-docs/big.md").read_text()
    assert f"{REPEAT}\n\n{HUGE} Too." in Path("agent-docs/big-2.md").read_text()


def test_a_linked_file_is_patched_at_its_target_and_nothing_is_overwritten(ctxdu):
    write("AGENTS.md", f"# Big\n\n<!-- mine -->\n{HUGE}\n")
    write("agent-docs/big.md", "Taken")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    applied = apply_patch(ctxdu, "--client", "claude-code", chosen="oversized")
    assert applied.previewed == applied.real > 1000
    assert Path("CLAUDE.md").is_symlink() and Path("agent-docs/big.md").read_text() == "Taken"
    assert "<!-- mine -->" in Path("agent-docs/big-2.md").read_text()


def test_lines_are_those_of_the_file_after_comments_keys_and_twins(ctxdu):
    write("CLAUDE.md", f"\n\n# A\n\n{REPEAT}\n\n@more.md\n")
    write(
        "more.md", f"<!--\nx\n-->\n\n{REPEAT}\n\n{REPEAT}\n\n{KEY}\n\n# B\n\n{REPEAT}\n\n@no.md\n"
    )
    assert sorted(places(ctxdu)) == ["more.md:16", "more.md:18", "more.md:5"]
    assert "from CLAUDE.md:5" in ctxdu("report", ".", "--remedies").out
    applied = apply_patch(ctxdu)
    assert Path("more.md").read_text() == f"<!--\nx\n-->\n\n{KEY}\n\n# B\n\n@no.md\n"
    assert "QUJD" not in applied.patch and "REVG" not in applied.patch
    assert "less context" in applied.notes and "needs your judgement" in applied.notes


def test_half_of_a_block_of_code_is_no_repeat(ctxdu):
    write("CLAUDE.md", f"```\n{REPEAT}\n\none\n```\n\n@more.md\n")
    write("more.md", f"```\n{REPEAT}\n\ntwo\n```\n")
    assert places(ctxdu) == []


def test_a_repeat_stays_in_the_only_file_that_another_client_reads(ctxdu):
    write("CLAUDE.md", f"{REPEAT}\n\n@AGENTS.md\n")
    write("AGENTS.md", f"# Rules\n\n{REPEAT}\n")
    outcome = ctxdu("report", ".", "--patch", "--client", "claude-code")
    assert (outcome.out, "read only this copy" in outcome.err) == ("", True)


def test_what_cannot_be_patched_is_named(ctxdu, home):
    write(home / ".claude/CLAUDE.md", f"# Mine\n\n{REPEAT}\n\n{prose(200, 'Own')}\n")
    write("CLAUDE.md", f"# A\n\n{REPEAT}\n\n# Big\n\n{TOKEN} {HUGE}\n")
    write("CLAUDE.local.md", f"# Local\n\n{prose(200, 'Local')}\n")
    outcome = ctxdu("report", ".", "--patch", "--apply", "all", "--apply", "oversized")
    assert (outcome.status, outcome.out) == (0, "")
    for cause in ("outside the repository", "show a secret", "every clone", "private text"):
        assert cause in outcome.err


@pytest.mark.parametrize(
    "settings",
    [
        None,
        "{}",
        '{\n  // Why\n  "env": {\n    "DB_PASSWORD": "hunter22"\n  } // Ours\n}\n',
        '{\r\n\t"skillOverrides": {"other": "off", /* Ours */},\r\n}',
        '{"env": {"DB_PASSWORD": "hunter22"}}',
    ],
)
def test_unused_skills_are_hidden_and_settings_keep_their_comments(ctxdu, home, settings):
    skills(3)
    log_sessions_without_skills(home)
    path = Path(".claude/settings.json")
    if settings:
        path.write_bytes(settings.encode())
    applied = apply_patch(ctxdu)
    assert applied.previewed == applied.real > 0
    assert places(ctxdu) == [] and "hunter22" not in applied.patch
    assert ("Ours" in path.read_text()) == ("Ours" in (settings or ""))


def test_codex_hides_a_skill_by_its_policy_file(ctxdu, home):
    skills(2, ".agents")
    write(".agents/skills/s0/agents/openai.yaml", "interface:\n  display_name: Zero\n")
    log_sessions_without_skills(home)
    applied = apply_patch(ctxdu, "--client", "codex")
    assert applied.previewed == applied.real > 0
    assert "SKILL.md" not in applied.patch and places(ctxdu) == []


@pytest.mark.parametrize(("client", "folder"), [("claude-code", ".claude"), ("codex", ".agents")])
def test_a_listing_that_overflows_is_worked_out_again(ctxdu, home, client, folder):
    skills(40, folder, sentences=8)
    log_sessions_without_skills(home)
    flags = ("--client", client, "--window", "100000")
    dropped = ctxdu("report", ".", *flags, "--drop", "s1", "--json").json
    parts = (part for one in dropped["findings"] for part in one["parts"])
    finding = next(one for one in parts if one["message"].startswith("s1 "))
    applied = apply_patch(ctxdu, *flags, chosen=finding["id"])
    assert applied.previewed == applied.real == dropped["used"] - dropped["fitted"]
    assert abs(finding["saving"] - applied.real) <= 3


def test_text_that_codex_had_cut_comes_in_when_a_section_moves(ctxdu):
    small = "".join(f"# Part {n}\n\n{prose(20, f'P{n}')}\n\n" for n in range(60))
    write("AGENTS.md", f"# Big\n\n{HUGE}\n\n{small}")
    data = ctxdu("report", ".", "--drop", "AGENTS.md › Big", "--json").json
    assert abs(data["used"] - data["fitted"]) < 500
    applied = apply_patch(ctxdu, moves=True)
    assert applied.previewed == applied.real
    assert abs(data["findings"][-1]["saving"] - applied.real) < 50
    assert "raising a cap saves nothing" in applied.notes and "config.toml" not in applied.patch


def test_a_cap_is_raised_only_by_name_and_the_preview_grows(ctxdu):
    write("AGENTS.md", "".join(f"# Part {n}\n\n{prose(20, f'P{n}')}\n\n" for n in range(60)))
    write(".codex/config.toml", "# Ours\n[tui]\nanimations = false\n")
    applied = apply_patch(ctxdu, chosen="instructions-cut")
    assert applied.previewed == applied.real < 0
    assert places(ctxdu) == []


@pytest.mark.parametrize("flags", [(), ("--apply", "all")])
def test_a_section_moves_only_when_it_is_named(ctxdu, flags):
    write("CLAUDE.md", f"# A\n\n{REPEAT}\n\n@more.md\n\n# Rules\n\n{HUGE}\n")
    write("more.md", f"# B\n\n{REPEAT}\n")
    outcome = ctxdu("report", ".", "--patch", *flags)
    assert f"-{REPEAT}" in outcome.out and "agent-docs" not in outcome.out
    assert "name it with --apply" in outcome.err
    for name in ("oversized", "oversized/CLAUDE.md:7"):
        assert "agent-docs/rules.md" in ctxdu("report", ".", "--patch", "--apply", name, *flags).out


def test_only_a_project_has_a_patch(ctxdu):
    outcome = ctxdu("report", write("notes.md", "Text"), "--patch")
    assert outcome.status == 2 and "only a project folder" in outcome.err
