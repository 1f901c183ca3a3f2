"""Asks each client for its models' limits, and prints them as `ctxdu/clients/windows.json`.

`make models` runs it in the box. A row is a window, and for OpenCode also the longest output and
whether the window is for input alone. Those two decide where it compacts.
"""

import json
import os
import re
import subprocess
import tempfile

from conformance.box import installed
from conformance.model import Model
from ctxdu.clients.models import plain_name

# Chosen, to keep the file small: only these providers' models are taken, as pi or OpenCode spells
# them. Where two offer a model, the first gives its usual row.
MAKERS = (
    "anthropic", "openai", "openai-codex", "google", "xai", "deepseek", "moonshotai", "kimi-coding",
    "zai", "minimax", "mistral", "xiaomi", "opencode", "opencode-go",
)  # fmt: skip
# These sell the same models, often with other limits.
GATEWAYS = ("openrouter", "github-copilot", "azure", "amazon-bedrock", "google-vertex")


def output_of(words, stdin="", **variables):
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, **variables}
        return subprocess.check_output(words, input=stdin, env=environment, cwd=home, text=True)


def claude_code():
    """It lists no catalogue, so each model that its program names answers one prompt."""
    program = installed("claude-code") / "@anthropic-ai/claude-code-linux-x64/claude"
    pattern = (
        rb"claude-(?:(?:opus|sonnet|haiku|fable|mythos)-[4-9](?:-\d)?(?!\d)|3-\d-(?:sonnet|haiku))"
    )
    names = sorted({name.decode() for name in re.findall(pattern, program.read_bytes())})
    prompts = [text for name in names for text in (f"/model {name}", "Hello")]
    messages = [{"type": "user", "message": {"role": "user", "content": text}} for text in prompts]
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    output = output_of(
        [program, "-p", "--tools", "", *streams],
        stdin="".join(json.dumps(message) + "\n" for message in messages),
        ANTHROPIC_BASE_URL=Model().url,
        ANTHROPIC_API_KEY="made-up",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL="1",
        DISABLE_AUTOUPDATER="1",
        DISABLE_TELEMETRY="1",
    )
    used = json.loads(output.splitlines()[-1])["modelUsage"]
    return {plain_name(name): [usage["contextWindow"]] for name, usage in used.items()}


def codex():
    output = output_of([installed("codex") / ".bin/codex", "debug", "models", "--bundled"])
    return {
        plain_name(one["slug"]): [one["context_window"]] for one in json.loads(output)["models"]
    }


def gemini():
    core = min((installed("gemini") / "@google/gemini-cli/bundle").glob("core-*.js"))
    script = f"""
        const core = await import({json.dumps(str(core))});
        const names = Object.values(core).filter(v => typeof v == "string" && /^gem(ini|ma)-\\d/.test(v));
        console.log(JSON.stringify(names.map(name => [name, core.tokenLimit(name)])));
        process.exit();
    """
    output = output_of(["node", "--input-type=module"], stdin=script)
    return {plain_name(name): [window] for name, window in json.loads(output)}


def pi():
    folder = next(installed("pi").glob("**/@earendil-works/pi-ai/dist/providers/data"))
    offers = []
    for provider in (*MAKERS, *GATEWAYS):
        for models in json.loads((folder / f"{provider}.json").read_text()).values():
            chats = [model for key, model in models.items() if key.startswith("chat:")]
            offers += [(provider, model["id"], [model["contextWindow"]]) for model in chats]
    return rows_of(offers)


def opencode():
    config = {
        "provider": {name: {"options": {"apiKey": "made-up"}} for name in (*MAKERS, *GATEWAYS)}
    }
    program = installed("opencode") / "opencode-linux-x64-baseline/bin/opencode"
    output = output_of(
        # Into a pipe, it exits before all is written.
        ["sh", "-c", '"$0" models --verbose >models && cat models', program],
        OPENCODE_CONFIG_CONTENT=json.dumps(config),
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
        npm_config_offline="true",
    )
    offers = []
    for model in map(json.loads, re.findall(r"^\{$.*?^\}$", output, re.MULTILINE | re.DOTALL)):
        limit = model["limit"]
        if model["capabilities"]["toolcall"] and limit["context"]:
            row = [
                limit.get("input") or limit["context"],
                limit["output"],
                bool(limit.get("input")),
            ]
            offers.append((model["providerID"], model["id"], row))
    return rows_of(offers)


def rows_of(offers):
    """Each model's usual row, and one named `PROVIDER MODEL` for each provider that differs."""
    rows = {}
    for maker in MAKERS:
        for provider, model, row in offers:
            if provider == maker:
                rows.setdefault(plain_name(model), row)
    for provider, model, row in offers:
        if rows.get(plain_name(model), row) != row:
            rows.setdefault(f"{provider} {plain_name(model)}", row)
    return rows


# For a model that its own client does not list, the first of these that does is believed.
READERS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
    "pi": pi,
}


def as_text(catalogues):
    """One model to a line, so that a change reads well as a diff."""
    sections = []
    for client, rows in catalogues.items():
        assert rows, f"{client} listed no model"
        lines = [f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(rows.items())]
        sections.append(f' "{client}": {{\n' + ",\n".join(lines) + "\n }")
    return "{\n" + ",\n".join(sections) + "\n}"


if __name__ == "__main__":
    print(as_text({client: read() for client, read in READERS.items()}))
