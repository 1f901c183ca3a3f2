"""Which findings are worth a line, how they are joined, and which of them fail `check`."""

import pytest

from support import prose, write
from support.patches import apply_patch, log_sessions_without_skills
from support.reviews import codes, review_of, skill


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


@pytest.mark.parametrize(("client", "folder"), [("claude-code", ".claude"), ("gemini", ".gemini")])
def test_a_skill_among_references_is_not_misplaced(review, client, folder):
    skill(f"repo/{folder}/skills", "maker")
    skill(f"repo/{folder}/skills/maker/references/skills", "sample")
    skill(f"repo/{folder}/skills/group", "deep")
    places = [finding["place"] for finding in review(client)["findings"]]
    assert places == [f"{folder}/skills/group/deep/SKILL.md:1"]


def test_one_cause_is_one_finding(review, ctxdu):
    for number in range(30):
        skill("repo/.claude/skills/group", f"s{number}")
    [finding] = review("claude-code")["findings"]
    assert (finding["id"], len(finding["parts"])) == ("misplaced-skill/all", 30)
    assert finding["tokens"] == sum(part["tokens"] for part in finding["parts"])
    assert ctxdu("report", "repo").out.count("misplaced-skill/") == 1
    assert ctxdu("report", "repo", "--all").out.count("misplaced-skill/") == 31


def test_joined_findings_are_applied_together_or_alone(ctxdu, home):
    for name in "abc":
        skill(".claude/skills", name)
    log_sessions_without_skills(home)
    [finding] = ctxdu("report", ".", "--json").json["findings"]
    patch = ctxdu("report", ".", "--patch", "--apply", finding["parts"][0]["id"]).out
    assert patch.count("user-invocable-only") == 1
    assert ctxdu("report", ".", "--json", "--apply", finding["id"]).json["fitted"] == 0
    applied = apply_patch(ctxdu, chosen=finding["id"])
    assert applied.previewed == applied.real > 0


def test_a_copy_for_another_client_is_no_finding_but_a_namesake_is(review):
    skill("repo/.gemini/skills", "ship", "For Gemini.")
    skill("repo/.agents/skills", "ship", "For the others.")
    assert codes(review("gemini")) == []
    write("repo/.gemini/skills/other/SKILL.md", "---\nname: ship\ndescription: Boats.\n---\n")
    assert codes(review("gemini")) == ["shadowed"]


@pytest.mark.parametrize(("sessions", "calls", "found"), [(1, 30, 0), (5, 1, 0), (3, 7, 1)])
def test_never_invoked_needs_enough_work(ctxdu, home, sessions, calls, found):
    skill(".claude/skills", "idle")
    log_sessions_without_skills(home, sessions=sessions, calls=calls)
    assert codes(ctxdu("report", ".", "--json").json) == ["never-invoked"] * found


@pytest.mark.parametrize("client", ["codex", "opencode"])
def test_an_import_that_is_not_expanded_is_lost(review, client):
    text = "Ask @sam.\n\nSee @rules.md.\n\nNot `an @code.md`, nor\n```\n@code.md\n```\n"
    write("repo/AGENTS.md", text)
    write("repo/CLAUDE.md", "@AGENTS.md\n\n@rules.md\n")
    write("repo/rules.md", prose(9))
    write("repo/code.md", prose(2))
    [finding] = review(client)["findings"]
    assert (finding["id"], finding["kind"]) == ("import-not-expanded/AGENTS.md:3", "lost")
    assert finding["tokens"] > 20
    assert codes(review("claude-code")) == []


def test_a_file_for_people_keeps_its_copy(ctxdu):
    for sentences, found in ((2, []), (20, ["repeated"])):
        write("CLAUDE.md", f"@CONTRIBUTING.md\n\n{prose(sentences)}\n")
        write("CONTRIBUTING.md", prose(sentences))
        assert codes(ctxdu("report", ".", "--json").json) == found
        assert ctxdu("report", ".", "--patch").out == ""


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ("{}", 0),
        ("{fail_on: [broken-import]}", 1),
        ("{fail_on: [oversized]}", 0),
        ("{fail_on: broken-import/CLAUDE.md}", 1),
        ("{fail_on: broken-import/other.md}", 0),
        ("{fail_on: [broken-import], ignore: ['broken-import/*.md']}", 0),
        ("{fail_on: [broken-imports]}", 2),
        ("{ignore: [broken-imports]}", 2),
    ],
)
def test_settings_name_what_fails_the_check(ctxdu, settings, status):
    write("CLAUDE.md", "See @gone.md\n")
    write("ctxdu.yaml", f"project: {settings}\n")
    assert ctxdu("check").status == status


def test_an_ignored_cap_neither_shows_nor_fails(ctxdu):
    write("AGENTS.md", "# Short\n\nline\n\n" * 3000)
    assert ctxdu("check").status == 1
    write("ctxdu.yaml", "project: {ignore: [instructions-cut]}\n")
    outcome = ctxdu("check", "--json")
    assert (outcome.status, outcome.json["findings"]) == (0, [])


def test_fail_on_is_a_limit_for_a_client_without_caps(ctxdu):
    write("GEMINI.md", "Be brief.\n")
    write("ctxdu.yaml", "project: {fail_on: [broken-import]}\n")
    assert ctxdu("check").status == 0
