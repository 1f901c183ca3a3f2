"""Gemini CLI, headless."""

import json

from conformance.box import installed
from conformance.driver import Driver
from conformance.model import ToolCall
from support import write

QUIET = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "telemetry": {"enabled": False},
    "tools": {"useRipgrep": False},
}


class Gemini(Driver):
    client = "gemini"
    logs_pattern = ".gemini/tmp/*/chats/session-*.jsonl"

    def __init__(self, folder, **settings):
        super().__init__(folder)
        write(self.home / ".gemini/settings.json", QUIET | settings)

    def command(self, prompt, flags):
        program = installed("gemini") / ".bin/gemini"
        return [program, "-m", "gemini-2.5-pro", "--yolo", *flags, "-p", prompt], {
            "GEMINI_API_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def resume_flags(self, log):
        return ["--resume", json.loads(log.read_text().partition("\n")[0])["sessionId"]]

    def read(self, path):
        return ToolCall("read_file", {"file_path": str(path)})

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})
