"""Claude Code as a client."""

from typing import TYPE_CHECKING

from ctxdu.clients.protocol import Client

if TYPE_CHECKING:
    from ctxdu.clients.startup.rules import StartupRules


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    compact_command = "/compact"
    compact_takes_text = True
    default_model = "claude"

    def startup_rules(self) -> "StartupRules":
        from ctxdu.clients.claude_code.startup import STARTUP_RULES

        return STARTUP_RULES


CLIENT = ClaudeCode()
