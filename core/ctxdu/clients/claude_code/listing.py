"""Claude Code's listing of skills, commands and agents."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxdu.clients.claude_code.settings import claude_home, managed_folder
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.settings import Settings, is_on
from ctxdu.clients.startup.listing import (
    Parser,
    cap_description,
    has_fields,
    listing_size,
    read_all,
    report_misplaced_skills,
    report_overflow,
    skill_files_in,
    without_shadowed,
)
from ctxdu.clients.startup.rules import Listed, ListedKind, Loaded, Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import number, table, text, texts
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.model.amounts import counted
from ctxdu.model.review import AssumedModel


class _FromTheFirstLine(Parser):
    def read(self, text: str, path: Path) -> FrontMatter:
        return FrontMatter({}, text) if text[:1].isspace() else super().read(text, path)


# How it reads the front matter of skills, commands, agents and rules.
PARSER = _FromTheFirstLine(
    quotes=re.compile(
        r"""
        ^(?P<key>[A-Za-z_-]+):[ \t]+
        (?! [ \t] | ".*"$ | '.*'$ | [|>][+-]?$ )     # Neither quoted nor the start of a block,
        (?= .*(?: :[ ] | [{}\[\]*&\#!|>%@`] ) )      # and with something that YAML gives a meaning.
        (?P<value>.+)
        """,
        re.M | re.X,
    )
)
_HEADING_MARK = re.compile(r"^#+\s+")
_LONGEST_FIRST_LINE = 100
LONGEST_DESCRIPTION = 1536  # Characters: Claude Code's default for skillListingMaxDescChars.
BUDGET_FRACTION = 0.01  # Of the window: its default for skillListingBudgetFraction.
CHARACTERS_PER_TOKEN = 3  # How Claude Code turns that budget into characters,
LEGACY_CHARACTERS_PER_TOKEN = 4  # and how it does for models with the older vocabulary.


def add_listing(
    site: Site,
    startup: Startup,
    settings: Settings,
    plugins: dict[str, Path],
    assumed: AssumedModel,
) -> None:
    managed = managed_folder() / ".claude"
    user = claude_home()
    project = [folder / ".claude" for folder in reversed(site.chain)]
    # Of two with one name, the first wins: the user's for skills, but the project's for agents.
    skill_homes = list(dict.fromkeys((managed, user, *project)))
    agent_homes = [managed, *project, user]

    skills = list(_skills(site, [home / "skills" for home in skill_homes]))
    skills += _commands(site, [home / "commands" for home in skill_homes])
    agents = list(_agents(site, [home / "agents" for home in agent_homes]))
    for listed in skills:
        listed.hiding = {"skillOverrides": {listed.name: "user-invocable-only"}}
    for plugin, folder in plugins.items():
        for listed in _plugin_entries(site, folder):
            listed.name = f"{plugin}:{listed.name}"
            if listed.kind == "agent":
                agents.append(listed)
            else:
                skills.append(listed)
    for home in skill_homes:
        report_misplaced_skills(site, home / "skills")

    for listed in (*skills, *agents):
        _report_late_front_matter(site, listed)
    agents = [one for one in agents if one.front.text("description")]
    agents = [one for one in agents if has_fields(site, one, "name")]

    for listed in without_shadowed(site, skills):
        _add_skill(site, startup, listed, settings)
    _apply_budget(site, startup, settings, assumed)
    # Agents are outside that budget.
    for listed in without_shadowed(site, agents):
        listed.suffix = f" (Tools: {listed.front.text('tools') or 'All tools'})"
        startup.add_entry(listed)


def _skills(site: Site, places: Sequence[Path]) -> Iterator[Listed]:
    """A skill is known by its folder's name, whatever its front matter says."""
    for place in places:
        for listed in read_all(site, skill_files_in(site, place), PARSER):
            yield replace(listed, name=listed.path.parent.name)


def _commands(site: Site, places: Sequence[Path]) -> Iterator[Listed]:
    """A command is named by its path: git/push.md is git:push."""
    for place in places:
        for listed in _read_markdown(site, place, "command"):
            subfolders = listed.path.relative_to(place).parent.parts
            yield replace(listed, name=":".join((*subfolders, listed.path.stem)))


def _agents(site: Site, places: Sequence[Path]) -> Iterator[Listed]:
    return (listed for place in places for listed in _read_markdown(site, place, "agent"))


def _report_late_front_matter(site: Site, listed: Listed) -> None:
    if listed.front.fields or listed.front.problem:
        return
    if description := split_front_matter(listed.front.body, listed.path).text("description"):
        site.lose(
            "front-matter",
            listed.path,
            message=f"the front matter of {listed.name} is ignored: it is not on the first line",
            remedy="Remove the blank lines before it.",
            text=description,
        )


def _read_markdown(site: Site, place: Path, kind: ListedKind) -> Iterator[Listed]:
    paths = [place] if place.suffix == ".md" else site.markdown_in(place)
    return read_all(site, paths, PARSER, kind)


def _plugin_entries(site: Site, folder: Path) -> Iterator[Listed]:
    manifest = site.settings(folder / ".claude-plugin" / "plugin.json")

    def places(key: str) -> list[Path]:
        """The usual folder, and the one or several places that the manifest names."""
        named = texts(manifest.get(key)) or [text(manifest.get(key)) or key]
        return [folder / name for name in (key, *named)]

    # A manifest may name one skill's own folder.
    yield from read_all(site, (place / "SKILL.md" for place in places("skills")), PARSER)
    yield from _skills(site, places("skills"))
    yield from _commands(site, places("commands"))
    yield from _agents(site, places("agents"))


def _add_skill(site: Site, startup: Startup, listed: Listed, settings: Settings) -> None:
    front = listed.front
    # skillOverrides does not reach a plugin's skills, which is why those have no `hiding`.
    override = table(settings.get("skillOverrides")).get(listed.name) if listed.hiding else None
    if override == "off":
        return
    hides_itself = is_on(front.text("disable_model_invocation"))
    is_hidden = hides_itself or override == "user-invocable-only"
    if (globs := front.text("paths")) and not is_hidden:
        note = f"{listed.kind} {listed.name}, listed when {globs} is read"
        startup.on_demand.append(Loaded(path=listed.path, text=front.body, note=note))
        return
    listed.description = front.text("description") or _first_line(front.body)
    startup.add_entry(listed, is_hidden=is_hidden)
    if is_hidden:
        return
    if override == "name-only":
        listed.description = ""
    elif when_to_use := front.text("when_to_use"):
        listed.description += f" - {when_to_use}"
    longest = number(settings.get("skillListingMaxDescChars")) or LONGEST_DESCRIPTION
    cap_description(site, listed, longest)


def _first_line(body: str) -> str:
    """It stands in for a description, even if it is a heading."""
    line = _HEADING_MARK.sub("", body.strip().partition("\n")[0].strip())
    return line if len(line) <= _LONGEST_FIRST_LINE else f"{line[: _LONGEST_FIRST_LINE - 3]}..."


def _apply_budget(site: Site, startup: Startup, settings: Settings, assumed: AssumedModel) -> None:
    is_legacy = tokenizer_for_model(assumed.model).name == "claude-legacy"
    per_token = LEGACY_CHARACTERS_PER_TOKEN if is_legacy else CHARACTERS_PER_TOKEN
    window_characters = assumed.window * per_token
    budget = _budget(settings, window_characters)
    skills = startup.listing
    size = listing_size(skills)
    if size <= budget:
        return
    startup.overflowing = [replace(listed) for listed in skills]
    startup.shrink = partial(_drop_descriptions, budget=budget)
    lost = _drop_descriptions(skills, budget)
    needed = math.ceil(size / window_characters * 1000) / 1000
    report_overflow(
        site,
        startup,
        budget,
        f"about {counted(len(lost), 'description')} of {len(skills):,} will be left out",
        remedy=f"Hide or shorten skills, or pay for all with skillListingBudgetFraction {needed}.",
        text="\n".join(lost),
        settings={"skillListingBudgetFraction": needed},
    )


def _budget(settings: Settings, window_characters: int) -> int:
    """The most characters that the skills' entries may take."""
    fixed = str(settings["env"].get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
    if fixed.isdecimal():
        return int(fixed)
    fraction = settings.get("skillListingBudgetFraction")
    if isinstance(fraction, int | float) and 0 < fraction <= 1:
        return round(window_characters * fraction)
    return round(window_characters * BUDGET_FRACTION)


def _drop_descriptions(skills: list[Listed], budget: int) -> list[str]:
    """Removes the descriptions that do not fit, and returns them. Every name stays.

    Claude Code drops those of the least used skills. Files do not show use, so this goes by order.
    """
    names_only = [replace(listed, description="") for listed in skills]
    room = budget - listing_size(names_only)
    lost = []
    for listed in skills:
        if not listed.description:
            continue
        cost = len(f": {listed.description}")
        if cost <= room:
            room -= cost
        else:
            lost.append(listed.description)
            listed.description = ""
            listed.note = "description at risk"
    return lost
