"""A project as a `Context`: what an agent loads there before the first prompt."""

from functools import partial
from pathlib import Path

from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.rules import StartupRules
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
from ctxdu.model.facts import Facts
from ctxdu.model.options import Options
from ctxdu.model.review import ListedSkill, Review
from ctxdu.model.work import Work
from ctxdu.sources.fields import Fields
from ctxdu.sources.project import items
from ctxdu.sources.project.client_choice import clients_used_in, rules_by_client
from ctxdu.sources.project.findings import Evidence, findings_of
from ctxdu.sources.project.history import History, history_of
from ctxdu.sources.project.patching.preview import with_remedies
from ctxdu.sources.project.patching.project import Project
from ctxdu.sources.project.servers import SizedServers, size_servers
from ctxdu.sources.settings import read_settings
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named

_COMPONENTS = ("instructions", "skill_index", "working_memory", "plan", "tools")
# A folder with both files of a pair holds tasks, and may have been opened as a project by mistake.
_TASK_FOLDER_SIGNS = (
    ("requirements.md", "tasks.md"),
    ("spec.md", "tasks.md"),
    ("spec.md", "acceptance.md"),
)


def read(named: Path, options: Options) -> Context:
    folder = named.resolve()
    settings = read_settings(named)
    project = settings.section("project", ("plan", "client", "root"))
    root = root_of(folder, project)

    reviewable = rules_by_client()
    names = tuple(sorted(reviewable))
    used_here = clients_used_in(files.down_from(root, folder), reviewable)
    likeliest = (used_here or list(reviewable))[0]
    client = options.client or project.choice("client", names) or likeliest
    if client not in reviewable:
        cause = f"there is no pre-run review for {client}; only for {', '.join(names)}"
        raise InputError(named, cause)
    rules = reviewable[client]

    site = Site(
        folder=folder,
        root=root,
        with_user=options.user,
        window=options.window,
        managed_folder=rules.managed_folder() if rules.managed_folder else None,
    )
    startup = rules.load(site)
    site.forget_misses_of(loaded.path for loaded in startup.instructions)
    tokenizer = options.tokenizer or _tokenizer(settings, startup.model, rules.usual_model)
    history = history_of(folder, client, rules, startup.servers) if options.user else History()
    plan = _plan(site, project)
    servers = size_servers(site, startup.servers.values(), history, tokenizer)
    contents = _items_by_component(site, startup, plan, servers)
    shares = settings.amounts("budgets", _COMPONENTS)
    components = tuple(
        Component(name, contents[name], Share(shares.get(name))) for name in _COMPONENTS
    )
    evidence = Evidence(
        site=site,
        sections=contents["instructions"] + contents["working_memory"],
        listing=list(zip(contents["skill_index"], startup.listing, strict=True)),
        history=history,
        tokenizer=tokenizer,
    )
    review = Review(
        client=client,
        rules=startup.rules,
        has_caps=startup.has_caps,
        assumed=startup.assumed,
        settings_file=startup.settings_file,
        hiding_file=startup.hiding_file or startup.settings_file,
        findings=findings_of(evidence),
        listing=_beside_what_was_sent(startup.listing, history, tokenizer.count),
        transcripts_examined=history.examined,
        other_clients=tuple(other for other in used_here if other != client),
        reviewable_clients=names,
    )
    # No client says what it left out, so neither does this text.
    parts = [Part("", component, no_marker) for component in components]
    verbosity = settings.choice("verbosity", VERBOSITY_NAMES)
    context = Context(
        kind="project",
        name=str(named),
        components=components,
        tokenizer=tokenizer,
        assemble=partial(assemble_parts, parts),
        budget=settings.amount("budget"),
        is_window=True,
        first_grouping="file",
        verbosity=level_named(verbosity) if verbosity else None,
        facts=Facts(work=Work(todos=plan.todos), review=review),
        warnings=(
            *_hints(folder, client, rules, is_empty=not any(contents.values())),
            *servers.warnings,
        ),
        unsized=(*_fetched_at_start(site), *servers.unsized),
        how_to_size="To size it, repair the settings, copy what is fetched, or probe the server.",
        deferred=frozenset(servers.deferred),
        spoiled=servers.spoiled,
        on_demand=(*items.on_demand_items(site, startup.on_demand, tokenizer), *servers.on_demand),
    )
    reviewed = Project(site=site, startup=startup, load=rules.load)
    return with_remedies(context, reviewed)


def root_of(folder: Path, project: Fields) -> Path:
    named = project.text("root")
    if not named:
        return files.up_to_repository(folder)[-1]
    root = (folder / named).resolve()
    if not folder.is_relative_to(root):
        raise project.error("root", "must be this folder or one above it")
    return root


def _items_by_component(
    site: Site, startup: Startup, plan: Plan, servers: SizedServers
) -> dict[str, tuple[Item, ...]]:
    return {
        "instructions": tuple(items.section_items(site, "instructions", startup.instructions)),
        "skill_index": tuple(items.listing_items(site, startup.listing)),
        "working_memory": tuple(items.section_items(site, "working_memory", startup.memory)),
        "plan": plan.items,
        "tools": tuple(servers.items),
    }


def _fetched_at_start(site: Site) -> list[str]:
    losses = (loss for loss in site.losses if loss.code == "not-counted")
    return [f"{site.shown(loss.path)}: {loss.message}" for loss in losses]


def _hints(folder: Path, client: str, rules: StartupRules, *, is_empty: bool) -> tuple[str, ...]:
    if any(all(files.stamp(folder / name) for name in pair) for pair in _TASK_FOLDER_SIGNS):
        return ("this is a work folder; for one of its tasks, give --task ID or press o",)
    if is_empty:
        return (f"{client} loads nothing here; looked for {', '.join(rules.markers)}",)
    return ()


def _tokenizer(settings: Fields, model: str, usual_model: str) -> Tokenizer:
    if name := settings.choice("tokenizer", TOKENIZER_NAMES):
        return tokenizer_named(name)
    # An alias such as "auto" names no version; the client's own family is the better guide.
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
    """Each skill's predicted size beside its size in the latest transcript, if there is one."""
    if not history.listing:
        return ()
    predicted = {listed.name: count(listed.entry) for listed in listing if listed.kind != "agent"}
    sent = {name: count(entry) for name, entry in history.listing.items()}
    return tuple(
        ListedSkill(name=name, predicted=predicted.get(name), sent=sent.get(name))
        for name in predicted | sent
    )
