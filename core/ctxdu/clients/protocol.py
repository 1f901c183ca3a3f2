"""What ctxdu asks of an agent client."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctxdu.clients.startup.rules import StartupRules


class Client:
    name: str
    title: str
    compact_command: str
    compact_takes_text = False
    default_model = ""

    def startup_rules(self) -> "StartupRules | None":
        return None
