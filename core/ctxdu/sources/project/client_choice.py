"""Which clients can be reviewed, and which of them a folder is set up for."""

from collections.abc import Sequence
from pathlib import Path

from ctxdu.clients import all_clients
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.io import files


def rules_by_client() -> dict[str, StartupRules]:
    """The clients that have start-up rules, in the registry's order."""
    return {client.name: rules for client in all_clients() if (rules := client.startup_rules())}


def clients_used_in(folders: Sequence[Path], reviewable: dict[str, StartupRules]) -> list[str]:
    """The likeliest first: a client's own settings say more than a file that others read too."""
    with_own_settings = []
    with_only_markdown = []
    for client, rules in reviewable.items():
        found = [name for name in rules.markers for folder in folders if files.stamp(folder / name)]
        if any(not name.endswith(".md") for name in found):
            with_own_settings.append(client)
        elif found:
            with_only_markdown.append(client)
    used = with_own_settings + with_only_markdown
    return sorted(used, key=lambda client: reviewable[client].is_last_choice)
