"""OpenCode as a client."""

from typing import TYPE_CHECKING

from ctxdu.clients.protocol import Client

if TYPE_CHECKING:
    from ctxdu.clients.startup.rules import StartupRules


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    compact_command = "/compact"
    compact_takes_text = False
    default_model = ""

    def startup_rules(self) -> "StartupRules":
        from ctxdu.clients.opencode.startup import STARTUP_RULES

        return STARTUP_RULES


CLIENT = OpenCode()
