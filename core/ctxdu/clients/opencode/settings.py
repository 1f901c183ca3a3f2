"""OpenCode's settings files, in the forms of both versions: version 2 reads either."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ctxdu.io.values import table, tables, text, texts

# Each settings file and what it holds. Later ones win.
ConfigFiles = list[tuple[Path, dict[str, Any]]]

_KEYS_OF_VERSION_2 = ("agents", "commands", "permissions", "plugins", "providers")


def needs_version_2(config: Mapping[str, Any]) -> bool:
    return (
        any(key in config for key in _KEYS_OF_VERSION_2)
        or isinstance(config.get("skills"), list)
        or _nests_servers(table(config.get("mcp")))
        or "buffer" in table(config.get("compaction"))
    )


def _nests_servers(mcp: Mapping[str, Any]) -> bool:
    """In version 1's form, `servers` can be the name of a server."""
    servers = mcp.get("servers")
    return isinstance(servers, dict) and all(isinstance(one, dict) for one in servers.values())


def servers_in(config: Mapping[str, Any]) -> dict[str, Any]:
    mcp = table(config.get("mcp"))
    if not _nests_servers(mcp):
        return mcp
    beside = {name: one for name, one in mcp.items() if name not in ("servers", "timeout")}
    return beside | table(mcp["servers"])


def skill_places_in(config: Mapping[str, Any]) -> list[str]:
    """Folders and addresses."""
    skills = config.get("skills")
    if isinstance(skills, dict):
        return [*texts(skills.get("paths")), *texts(skills.get("urls"))]
    return list(texts(skills))


def is_denied(configs: ConfigFiles, action: str, resource: str = "*") -> bool:
    """The last rule that matches wins. An action is the name of a tool."""
    effects = [
        effect
        for _, config in configs
        for actions, resources, effect in _rules_in(config)
        if fnmatchcase(action, actions) and fnmatchcase(resource, resources)
    ]
    return effects[-1:] == ["deny"]


def _rules_in(config: Mapping[str, Any]) -> Iterator[tuple[str, str, object]]:
    for action, is_on in table(config.get("tools")).items():
        yield action, "*", "deny" if is_on is False else "allow"
    for action, rules in table(config.get("permission")).items():
        for resource, effect in (rules if isinstance(rules, dict) else {"*": rules}).items():
            yield "subagent" if action == "task" else action, resource, effect
    for rule in tables(config.get("permissions")):
        yield text(rule.get("action")), text(rule.get("resource")), rule.get("effect")
