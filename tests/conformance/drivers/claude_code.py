"""Runs Claude Code."""

import json

from conformance.box import installed
from conformance.driver import Driver
from conformance.model import ToolCall


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def asks_for_summary(request):
    """Unlike other clients, it sends its tools with that request too."""
    last = [one for one in request.body["messages"] if one["role"] == "user"][-1]
    return "<summary>" in json.dumps(last)


class ClaudeCode(Driver):
    client = "claude-code"
    logs_pattern = ".claude/projects/*/*.jsonl"

    def __init__(self, folder):
        super().__init__(folder)
        self.model.is_scripted = lambda request: not asks_for_summary(request)
        self.summary = "Summary."
        self.model.aside = lambda request: f"<summary>{self.summary}</summary>"

    def command(self, prompt, flags):
        program = installed("claude-code") / "@anthropic-ai/claude-code-linux-x64/claude"
        allowed = ["--allowedTools", "Read,Bash,Agent,mcp__docs"]
        return [program, "-p", prompt, *allowed, *flags], {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def resume_flags(self, log):
        return ["--resume", log.stem]

    def read(self, path):
        return ToolCall("Read", {"file_path": str(path)})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def delegate(self, prompt):
        task = {"description": "Look", "prompt": prompt, "subagent_type": "general-purpose"}
        return ToolCall("Agent", {**task, "run_in_background": False})

    def configure(self, settings):
        write(self.home / ".claude/settings.json", settings)
