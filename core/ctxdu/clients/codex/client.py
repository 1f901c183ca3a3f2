"""Codex as a client."""

from typing import TYPE_CHECKING

from ctxdu.clients.protocol import Client

if TYPE_CHECKING:
    from ctxdu.clients.startup.rules import StartupRules


class Codex(Client):
    name = "codex"
    title = "Codex"
    compact_command = "/compact"
    compact_takes_text = False
    default_model = "gpt-5"

    def startup_rules(self) -> "StartupRules":
        from ctxdu.clients.codex.startup import STARTUP_RULES

        return STARTUP_RULES


CLIENT = Codex()
