"""A project as a `Context`: what an agent loads there before the first prompt."""

from functools import partial
from pathlib import Path

from ctxdu.clients.claude_code import startup as claude_code
from ctxdu.clients.codex import startup as codex
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.opencode import startup as opencode
from ctxdu.clients.startup.loaded import Listed
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.items.layout import Part, assemble_parts, no_marker
from ctxdu.items.plan import Plan
from ctxdu.items.plan_steps import plan_from_markdown
from ctxdu.model import (
    VERBOSITY_NAMES,
    Component,
    Context,
    Count,
    Item,
    Share,
    Tokenizer,
    level_named,
)
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Facts, Work
from ctxdu.model.options import Options
from ctxdu.model.review import ListedSkill, Review
from ctxdu.sources.fields import Fields
from ctxdu.sources.project import items
from ctxdu.sources.project.findings import findings_of
from ctxdu.sources.project.history import History, history_of
from ctxdu.sources.settings import read_settings
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named

# Each has its rules, the files that show it is used here, and its usual family of models.
_CLIENTS = {
    "claude-code": (claude_code.load, claude_code.MARKERS, "claude"),
    "codex": (codex.load, codex.MARKERS, "gpt-5"),
    "opencode": (opencode.load, opencode.MARKERS, ""),
}
REVIEWED_CLIENTS = tuple(sorted(_CLIENTS))
_COMPONENTS = ("instructions", "skill_index", "working_memory", "plan", "tools")


def read(named: Path, options: Options) -> Context:
    folder, settings = named.resolve(), read_settings(named)
    project = settings.section("project", ("plan", "client", "root"))
    root = project.text("root")
    site = Site(
        folder,
        (folder / root).resolve() if root else files.up_to_repository(folder)[-1],
        options.user,
        options.window,
    )
    if not folder.is_relative_to(site.root):
        raise project.error("root", "must be this folder or one above it")
    here = _clients_here(site)
    client = (
        options.client
        or project.choice("client", REVIEWED_CLIENTS)
        or next(iter(here), "claude-code")
    )
    if client not in _CLIENTS:
        raise InputError(
            named,
            f"there is no pre-run review for {client}; only for {', '.join(REVIEWED_CLIENTS)}",
        )

    startup = _CLIENTS[client][0](site)
    tokenizer = options.tokenizer or _tokenizer(settings, startup.model, _CLIENTS[client][2])
    history = history_of(folder, client) if options.user else History()
    plan = _plan(site, project)
    instructions = tuple(items.section_items(site, "instructions", startup.instructions))
    listing = tuple(items.listing_items(site, startup.listing))
    memory = tuple(items.section_items(site, "working_memory", startup.memory))
    servers = tuple(items.server_items(site, startup.servers, history))
    shares = settings.amounts("budgets", _COMPONENTS)
    contents: tuple[tuple[Item, ...], ...] = (instructions, listing, memory, plan.items, servers)
    components = tuple(
        Component(n, found, Share(shares.get(n)))
        for n, found in zip(_COMPONENTS, contents, strict=True)
    )
    # No client says what it left out, so neither does this text.
    parts = [Part("", c, no_marker) for c in components]
    pairs = list(zip(listing, startup.listing, strict=True))
    review = Review(
        client,
        startup.rules,
        startup.has_caps,
        startup.settings_file,
        findings_of(site, [*instructions, *memory], pairs, history, tokenizer),
        _beside_what_was_sent(startup.listing, history, tokenizer.count),
        history.examined,
        tuple(other for other in here if other != client),
    )
    verbosity = settings.choice("verbosity", VERBOSITY_NAMES)
    return Context(
        "project",
        str(named),
        components,
        tokenizer,
        partial(assemble_parts, parts),
        budget=settings.amount("budget"),
        is_window=True,
        first_grouping="file",
        verbosity=level_named(verbosity) if verbosity else None,
        facts=Facts(work=Work(todos=plan.todos), review=review),
        warnings=_hints(folder, client, is_empty=not any(contents)),
        on_demand=tuple(items.on_demand_items(site, startup.on_demand, tokenizer)),
    )


def _clients_here(site: Site) -> list[str]:
    """The likeliest first: a client's own settings say more than a file that others read too."""

    def signs(client: str) -> tuple[bool, bool]:
        found = [
            name
            for name in _CLIENTS[client][1]
            for folder in site.chain
            if files.stamp(folder / name)
        ]
        return any(not name.endswith(".md") for name in found), bool(found)

    return sorted((client for client in _CLIENTS if any(signs(client))), key=signs, reverse=True)


def _hints(folder: Path, client: str, *, is_empty: bool) -> tuple[str, ...]:
    pairs = (("requirements.md", "tasks.md"), ("spec.md", "tasks.md"), ("spec.md", "acceptance.md"))
    is_work_folder = any(all(files.stamp(folder / name) for name in pair) for pair in pairs)
    if is_work_folder:
        return ("this is a work folder; for one of its tasks, give --task ID or press o",)
    looked_for = ", ".join(_CLIENTS[client][1])
    return (f"{client} loads nothing here; looked for {looked_for}",) * is_empty


def _tokenizer(settings: Fields, model: str, usual_model: str) -> Tokenizer:
    if name := settings.choice("tokenizer", TOKENIZER_NAMES):
        return tokenizer_named(name)
    # An alias such as "opusplan" names no version; the client's own family is the better guide.
    is_versioned = any(map(str.isdigit, model))
    return tokenizer_for_model(model if is_versioned or not usual_model else usual_model)


def _plan(site: Site, project: Fields) -> Plan:
    if (name := project.text("plan")) is None:
        return Plan([])
    path = site.folder / name
    if site.counts(path) and not site.has(path):
        site.unreadable(path, "ctxdu.yaml names it as the plan, but there is no such file")
    return Plan(list(plan_from_markdown(site.read(path) or "", site.shown(path))))


def _beside_what_was_sent(
    listing: list[Listed], history: History, count: Count
) -> tuple[ListedSkill, ...]:
    predicted = {listed.name: count(listed.entry) for listed in listing if listed.kind != "agent"}
    sent = {name: count(entry) for name, entry in history.listing.items()}
    return (
        tuple(ListedSkill(name, predicted.get(name), sent.get(name)) for name in predicted | sent)
        if sent
        else ()
    )
