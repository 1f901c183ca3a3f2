"""What ctxdu says of Codex, against what Codex sends."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from conformance import mcp_server
from conformance.checks import assert_calls_match, assert_review_matches, marker, markers_in
from conformance.drivers.codex import Codex
from conformance.model import Reply, ToolCall, Usage
from support import CORPUS, needs_corpus

# The first gets its prompt and tools beside the history, and the second inside it.
OLDER, NEWER = "gpt-5.5", "gpt-6-sol"
DESCRIPTIONS = "features.omit_skill_descriptions = false"


@pytest.fixture
def codex(tmp_path):
    with Codex(tmp_path) as driver:
        driver.start(["git", "init", "-q"])
        yield driver


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def skill(place, name, *, before="", fields="", file="SKILL.md"):
    word = marker(name.rpartition("/")[2].strip("."))
    put(place / name / file, f"{before}---\n{fields}description: {word}\n---\n{marker('body')}")


def own_total(log):
    records = map(json.loads, log.read_text().splitlines())
    usage = [one["payload"] for one in records if one["type"] == "token_usage_record"]
    return usage[-1]["thread_token_usage"]


def assert_prompt_shown_once(codex, log, request, **options):
    prompt = next(item for item in request.body["input"] if item["type"] == "message")
    # The header's copy may have a line more, about a tool that is turned off.
    start = prompt["content"][0]["text"][:500]
    assert sum(item.text.startswith(start) for item in codex.context(log, **options).items()) == 1


@pytest.mark.parametrize("model", [OLDER, NEWER])
def test_a_session_with_compactions_a_fork_and_a_resume(codex, model):
    codex.configure(DESCRIPTIONS, model=model)
    put(codex.project / "AGENTS.md", marker("rules"))
    put(codex.project / "notes.txt", marker("file"))
    skill(codex.project / ".agents/skills", "listed")
    read = codex.read("notes.txt")
    if model == NEWER:  # It calls tools from a script.
        read = ToolCall("exec", f"text(await tools.exec_command({json.dumps(read.arguments)}))")
    full = Reply(text=marker("full"), usage=Usage(input=5_000, cache_read=245_000))
    with codex.app_server() as app:
        thread = app.start()
        first = [read, marker("reply")]
        shared = app.say(thread, marker("ask"), first)
        fork = app.fork(thread)
        forked = app.say(fork, marker("ask-fork"), [marker("reply-fork")])
        summaries = app.compact(thread, marker("manual"))
        calls = shared + app.say(thread, marker("ask-more"), [full])
        summary, call = app.say(thread, marker("ask-again"), [marker("automatic"), marker("after")])
        summaries.append(summary)
        calls.append(call)
    log = codex.log_of(thread)
    calls += codex.resume(marker("ask-resumed"), [marker("last")], log=log)

    assert "file" in markers_in(shared[-1].text)
    assert_calls_match(codex, log, calls)
    assert_calls_match(codex, codex.log_of(fork), shared + forked)
    assert_prompt_shown_once(codex, log, calls[0], at=1)
    assert_prompt_shown_once(codex, log, calls[-1])
    report, total = codex.report(log, "--spend"), own_total(log)
    assert report["transcript"]["compactions"] == 2
    spend = report["spend"]
    assert spend["calls"] == len(calls + summaries)
    assert spend["input"] + spend["cache_read"] == total["input_tokens"]
    assert spend["cache_read"] == total["cached_input_tokens"]
    assert spend["output"] == total["output_tokens"]
    assert codex.report(codex.log_of(fork), "--spend")["spend"]["calls"] == len(forked)
    if model == NEWER:
        labels = [item.label for item in codex.context(log).items()]
        assert labels.count("Schema of exec") == 1


def test_an_mcp_server(codex):
    program, *arguments = mcp_server.command("shop")
    server = f'{{command = "{program}", args = {json.dumps(arguments)}, required = true}}'
    codex.configure(f"mcp_servers.shop = {server}")
    search = {"type": "tool_search_call", "call_id": "search", "execution": "client"}
    script = [
        Reply(items=(search | {"arguments": {"query": "shop lookup"}},)),
        ToolCall("lookup", {}, {"namespace": "mcp__shop"}),
        marker("reply"),
    ]
    calls = codex.run(marker("ask"), script)
    assert {"shop-tool", "shop-result"} <= markers_in(calls[-1].text)
    assert_calls_match(codex, codex.log(), calls)


@pytest.mark.parametrize("inherits", [False, True])
def test_a_spawned_agent(codex, inherits):
    def is_childs(request):
        return "x-openai-subagent" in map(str.lower, request.headers)

    def wait(request):
        child = json.loads(request.body["input"][-1]["output"])["agent_id"]
        return ToolCall("wait_agent", {"targets": [child], "timeout_ms": 200_000}, namespace)

    namespace = {"namespace": "multi_agent_v1"}
    codex.model.is_scripted = lambda request: not is_childs(request)
    codex.model.aside = lambda request: marker("report")
    spawn = ToolCall(
        "spawn_agent", {"message": marker("task"), "fork_context": inherits}, namespace
    )
    requests = codex.run(marker("ask"), [spawn, wait, marker("reply")])

    parent, child = sorted(codex.logs())  # Their names are in order of time.
    calls = [request for request in requests if not is_childs(request)]
    assert "report" in markers_in(calls[-1].text)
    assert_calls_match(codex, parent, calls)
    assert_calls_match(codex, child, list(filter(is_childs, requests)))
    assert codex.report(child, "--spend")["spend"]["input"] == own_total(child)["input_tokens"]


@pytest.mark.parametrize(
    ("users", "projects", "trust", "point"),
    [
        ("", "", "trusted", 244_800),
        ("model_context_window = 100000", "", "trusted", 90_000),
        ("model_auto_compact_token_limit = 260000", "", "trusted", 244_800),
        ("", "model_auto_compact_token_limit = 50000", "trusted", 50_000),
        ("", "model_auto_compact_token_limit = 50000", "", 244_800),
    ],
)
def test_the_point_of_compaction(codex, users, projects, trust, point):
    codex.configure(users, trust=trust)
    put(codex.project / ".codex/config.toml", projects)
    under, over = (Reply(text="Yes.", usage=Usage(input=point + step)) for step in (-100, 100))
    with codex.app_server() as app:
        thread = app.start()
        app.say(thread, "One.", [under])
        assert len(app.say(thread, "Two.", [over])) == 1
        assert len(app.say(thread, "Three.", ["A summary.", "Yes."])) == 2
    assert codex.report(codex.log())["budget"] == point


def assert_start_matches(codex):
    """Beyond the markers: each skill's name and description, and each file's text."""
    request = codex.run("Hello.", ["Hello."])[0]
    parts = [part["text"] for item in request.body["input"] for part in item.get("content", [])]
    listing = "".join(part for part in parts if part.startswith("<skills_instructions>"))
    entry = re.compile(r"^- (.+?):\s+(.*?) ?\(file: .*\)$", re.M)
    review = codex.context(codex.project, client="codex")
    items = {part.name: [item.text for item in part.items] for part in review.components}
    built_in = re.search(r"`(r\d+)` = `.*/\.system`", listing)
    own = [line for line in listing.splitlines() if f"(file: {built_in[1]}/" not in line]
    sent = entry.findall("\n".join(own))
    listed = entry.findall("\n".join(items.get("skill_index", [])))
    if any(finding.code == "listing-overflow" for finding in review.facts.findings):
        # The length to which descriptions are then cut is given only as an estimate.
        sent, listed = ([name for name, _ in entries] for entries in (sent, listed))
    assert sorted(listed) == sorted(sent)
    rules = "".join(part for part in parts if part.startswith("# AGENTS.md"))
    rules = rules.partition("<INSTRUCTIONS>")[2].removesuffix("</INSTRUCTIONS>")
    shown = "\n".join(items.get("instructions", []))
    assert shown.split() == rules.replace("--- project-doc ---", "").split()
    return request


@pytest.mark.parametrize(
    ("setting", "trust"),
    [
        ("", "trusted"),
        (DESCRIPTIONS, "trusted"),
        (DESCRIPTIONS, ""),
        (DESCRIPTIONS, "untrusted"),
        ("skills.include_instructions = false", "trusted"),
    ],
)
def test_the_review_lists_what_the_first_request_held(codex, setting, trust):
    root, home = codex.project, codex.home
    codex.configure('skills.config = [{name = "disabled", enabled = false}]', trust=trust)
    codex.project = root / "app/cart"
    put(root / ".codex/config.toml", f'project_doc_fallback_filenames = ["TEAM.md"]\n{setting}')
    put(home / ".codex/AGENTS.md", marker("personal"))
    put(root / "AGENTS.md", marker("overridden"))
    put(
        root / "AGENTS.override.md", f"{marker('override')} @imported.md <!-- {marker('aside')} -->"
    )
    put(root / "imported.md", marker("imported"))
    put(root / "CLAUDE.md", marker("claude"))
    put(root / "app/TEAM.md", marker("fallback"))
    put(root / "app/cart/AGENTS.md", marker("near") + " word" * 7000 + marker("past-the-limit"))
    put(root / "app/cart/below/AGENTS.md", marker("below"))
    place = root / ".agents/skills"
    for name in ("plain", "plain/references/inner", ".hidden", "disabled", "implicit", "kit/tool"):
        skill(place, name)
    put(place / "implicit/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false")
    put(place / "kit/.claude-plugin/plugin.json", '{"name": "plugin"}')
    skill(place, "a/b/c/d/e/sixth")
    skill(place, "a/b/c/d/e/f/seventh")
    skill(place, "lower", file="skill.md")
    skill(place, "marked", before="\ufeff")
    skill(place, "blank", before="\n")
    skill(place, "long-name", fields=f"name: {'n' * 65}\n")
    skill(place, "colon", fields="name: renamed\nhint: use it: often\n")
    skill(place, "manual", fields="disable-model-invocation: true\n")
    put(place / "wordy/SKILL.md", f"---\ndescription: {'word ' * 300}\n---\n")
    put(place / "bare/SKILL.md", f"---\nname: bare\n---\n{marker('bare')}")
    put(place / "lines/SKILL.md", "---\r\ndescription: |\r\n  Two\r\n  lines\r\n---\r\n")
    skill(root / "elsewhere", "linked-folder")
    (place / "linked-folder").symlink_to(root / "elsewhere/linked-folder")
    skill(root / "elsewhere", "linked-file")
    (place / "linked-file").mkdir()
    (place / "linked-file/SKILL.md").symlink_to(root / "elsewhere/linked-file/SKILL.md")
    skill(root / ".codex/skills", "plain")
    skill(root / ".claude/skills", "claudes")
    skill(root / "app/.agents/skills", "nearer")
    skill(home / ".agents/skills", "users")
    skill(home / ".codex/skills", "homes")

    assert_review_matches(codex, assert_start_matches(codex))


@needs_corpus
def test_real_projects(tmp_path):
    """The box has the corpus only when it is given with --see."""
    with tarfile.open(CORPUS / "projects.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    differing = {}
    for project in sorted(filter(Path.is_dir, (tmp_path / "projects").iterdir())):
        # These may name servers and hooks, none of which may run.
        for name in ("config.toml", "hooks.json", ".mcp.json"):
            for path in project.rglob(name):
                path.unlink()
        with Codex(tmp_path / project.name) as codex:
            shutil.copytree(project, codex.project, symlinks=True, dirs_exist_ok=True)
            codex.start(["git", "init", "-q"])
            for setting in ("", DESCRIPTIONS):
                if setting:  # Few keep skills where Codex looks, so this run offers it them all.
                    shutil.copytree(project, codex.project / ".agents/skills/all", symlinks=True)
                codex.configure(setting, "features.hooks = false")
                try:
                    assert_start_matches(codex)
                except AssertionError as error:
                    differing[project.name, setting] = str(error)
    assert not differing, "\n".join(f"{case}: {why}" for case, why in differing.items())
