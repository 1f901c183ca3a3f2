"""The skills and subagents that OpenCode lists for the model."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.opencode.settings import ConfigFiles, is_denied, skill_places_in
from ctxdu.clients.settings import is_on
from ctxdu.clients.startup.listing import Parser, has_fields, read_all, without_shadowed
from ctxdu.clients.startup.rules import Listed, Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io import globs
from ctxdu.io.values import table, text
from ctxdu.io.yaml_data import FrontMatter

_SKILL_FILE = "SKILL.md"
# Version 2's own limits on its search for skills.
_DEEPEST = 6
_SKIPPED_FOLDERS = ("node_modules", "venv", "__pycache__")


class _OpenCodeFrontMatter(Parser):
    def read(self, text: str, path: Path) -> FrontMatter:
        return super().read(text, path) if text.startswith("---") else FrontMatter({}, text)


# A bare value with a colon is taken as text, along with the indented lines below it.
_PARSER = _OpenCodeFrontMatter(
    quotes=re.compile(r"""^(?P<key>\w+) *: *(?![ "'])(?P<value>.*:.*(?:\n[ \t]+.*)*)""", re.M)
)


def report_address(site: Site, address: str, config_file: Path) -> None:
    shown = address.partition("?")[0]  # The query may hold a secret.
    site.lose(
        "not-counted",
        config_file,
        message=f"{shown} is fetched at start-up, and is not counted here",
        remedy="Keep a copy in the repository.",
    )


def add_skills(
    site: Site, startup: Startup, homes: list[Path], configs: ConfigFiles, is_2: bool
) -> None:
    places = _skill_places(site, homes, configs)
    found = _skills_of_2(site, places) if is_2 else _skills_of_1(site, places)
    for listed in without_shadowed(site, found):
        if not is_denied(configs, "skill", listed.name):
            listed.hiding = {"permission": {"skill": {listed.name: "deny"}}}
            startup.add_entry(listed, is_hidden=is_2 and _is_for_users_only(listed.front))


def _skill_places(site: Site, homes: list[Path], configs: ConfigFiles) -> list[Path]:
    """Those that override the others come first."""
    folders = (Path.home(), *site.chain)
    places = [folder / name / "skills" for name in (".claude", ".agents") for folder in folders]
    places += [home / name for home in homes for name in ("skill", "skills")]
    for path, config in configs:
        for name in skill_places_in(config):
            if "://" in name:
                report_address(site, name, path)
            else:
                places += globs.expand_for_agent(name, site.folder)
    return places[::-1]


def _skills_of_1(site: Site, places: list[Path]) -> Iterator[Listed]:
    paths = [path for place in places for path in _skill_files_of_1(site, place)]
    found = read_all(site, paths, _PARSER)
    return (listed for listed in found if has_fields(site, listed, "name", "description"))


def _skill_files_of_1(site: Site, place: Path) -> Iterator[Path]:
    sees_hidden = place.parent.name in (".claude", ".agents")
    for path in site.walk(place):
        is_hidden = any(name.startswith(".") for name in path.relative_to(place).parts)
        if path.name == _SKILL_FILE and (sees_hidden or not is_hidden):
            yield path


def _skills_of_2(site: Site, places: list[Path]) -> Iterator[Listed]:
    """A skill is known by its folder, or by its file if it has none."""
    paths = [path for place in places for path in _skill_files_of_2(site, place)]
    for listed in read_all(site, paths, _PARSER):
        path = listed.path
        listed.name = path.parent.name if path.name == _SKILL_FILE else path.stem
        # A loose file with no description, such as a README, was never meant as a skill.
        is_meant = path.name == _SKILL_FILE or listed.front.text("description")
        if is_meant and has_fields(site, listed, "description"):
            yield listed


def _skill_files_of_2(site: Site, place: Path) -> Iterator[Path]:
    """It does not look inside a skill for more. Of two with one name, the later path wins."""
    paths = site.markdown_in(place)
    skill_folders = {path.parent for path in paths if path.name == _SKILL_FILE}
    for path in sorted(paths, key=str, reverse=True):
        names = path.relative_to(place).parts
        if any(name.startswith(".") or name in _SKIPPED_FOLDERS for name in names):
            continue
        if path.name != _SKILL_FILE:
            if path.parent == place and place not in skill_folders:
                yield path
        elif len(names) <= _DEEPEST + 1 and skill_folders.isdisjoint(path.parent.parents):
            yield path


def _is_for_users_only(front: FrontMatter) -> bool:
    metadata = table(front.fields.get("metadata"))
    if "opencode/autoinvoke" in metadata:
        return not is_on(metadata["opencode/autoinvoke"])
    return is_on(front.text("disable_model_invocation"))


def add_agents(
    site: Site, startup: Startup, homes: list[Path], configs: ConfigFiles, is_2: bool
) -> None:
    """Only subagents are listed for the model; a primary agent is for the user to choose."""
    agents = without_shadowed(site, _agents_in_files(site, homes, is_2))
    for listed in _with_settings(agents, configs):
        front = listed.front
        switches = ("disable", "disabled", "hidden") if is_2 else ("disable",)
        is_off = any(is_on(front.text(key)) for key in switches)
        is_primary = (front.text("mode") or _usual_mode(listed.name, is_2)) == "primary"
        if not (is_off or is_primary or is_denied(configs, "subagent", listed.name)):
            listed.description = front.text("description")
            startup.add_entry(listed)


def _usual_mode(agent: str, is_2: bool) -> str:
    if agent in ("general", "explore"):
        return "subagent"
    is_built_in = agent in ("build", "plan", "title", "summary", "compaction")
    return "primary" if is_2 or is_built_in else "all"


def _agents_in_files(site: Site, homes: list[Path], is_2: bool) -> Iterator[Listed]:
    for place in (home / name for home in reversed(homes) for name in ("agent", "agents")):
        for listed in read_all(site, site.markdown_in(place), _PARSER, "agent"):
            by_path = listed.path.relative_to(place).with_suffix("").as_posix()
            listed.name = by_path if is_2 else listed.front.text("name") or by_path
            yield listed


def _with_settings(in_files: list[Listed], configs: ConfigFiles) -> Iterator[Listed]:
    """Settings define agents too. An agent's own file overrides what they say of it."""
    agents = {listed.name: listed for listed in in_files}
    for path, config in reversed(configs):
        for name, fields in (table(config.get("agent")) | table(config.get("agents"))).items():
            prompt = text(table(fields).get("system")) or text(table(fields).get("prompt"))
            new = Listed(
                name=name, kind="agent", path=path, description="", front=FrontMatter({}, prompt)
            )
            listed = agents.setdefault(name, new)
            listed.front = FrontMatter(table(fields) | listed.front.fields, listed.front.body)
    return iter(agents.values())
