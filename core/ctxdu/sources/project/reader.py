"""A project as a `Context`: what an agent loads there before the first prompt."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from ctxdu.clients import all_clients
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.startup.rules import Listed, StartupRules
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.model.context import (
    VERBOSITY_NAMES,
    Component,
    Context,
    Count,
    Share,
    Tokenizer,
    level_named,
)
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Facts
from ctxdu.model.options import Options
from ctxdu.model.review import ListedSkill, Review
from ctxdu.model.work import Work
from ctxdu.pruning.layout import Part, assemble_parts, no_marker
from ctxdu.pruning.plans import Plan, plan_from_markdown
from ctxdu.sources.project import items
from ctxdu.sources.project.findings import Evidence, findings_of
from ctxdu.sources.project.history import History, history_of
from ctxdu.sources.project.own_part import logged_part, measured_part
from ctxdu.sources.project.remedies import Project, patch_for, ranked, revision_for
from ctxdu.sources.project.servers import size_servers
from ctxdu.sources.project.triage import as_settings_ask, by_cause
from ctxdu.sources.settings import PROJECT_KEYS, Fields, read_settings
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named

_REVISIONS_REMEMBERED = 8  # Chosen: enough for undo, and for a change of budget or pin.
_COMPONENTS = ("instructions", "skill_index", "working_memory", "plan", "tools")
# A folder with both files of a pair holds tasks, and may have been opened as a project by mistake.
_TASK_FOLDER_SIGNS = (
    ("requirements.md", "tasks.md"),
    ("spec.md", "tasks.md"),
    ("spec.md", "acceptance.md"),
)


def read(named: Path, options: Options) -> Context:
    settings = read_settings(named)
    project = settings.section("project", PROJECT_KEYS)
    site = site_of(named.resolve(), project, with_user=options.user, window=options.window)
    folder = site.folder

    reviewable = rules_by_client()
    names = tuple(sorted(reviewable))
    used_here = clients_used_in(site.chain, reviewable)
    likeliest = (used_here or list(reviewable))[0]
    client = options.client or project.choice("client", names) or likeliest
    if client not in reviewable:
        cause = f"there is no pre-run review for {client}; only for {', '.join(names)}"
        raise InputError(named, cause)
    rules = reviewable[client]

    site.managed_folder = rules.managed_folder() if rules.managed_folder else None
    startup = rules.load(site)
    site.forget_misses_of(loaded.path for loaded in startup.instructions)
    tokenizer = options.tokenizer or _tokenizer(settings, startup.model, rules.usual_model)
    history = history_of(folder, client, rules, startup.servers) if options.user else History()
    plan = _plan(site, project)
    servers = size_servers(site, startup.servers.values(), history, tokenizer)
    contents = {
        **items.sections_by_component(site, startup),
        "skill_index": tuple(items.listing_items(site, startup.listing)),
        "plan": plan.items,
        "tools": tuple(servers.items),
    }
    shares = settings.amounts("budgets", _COMPONENTS)
    components = tuple(
        Component(name, contents[name], Share(shares.get(name))) for name in _COMPONENTS
    )
    evidence = Evidence(
        site=site,
        startup=startup,
        sections=contents["instructions"] + contents["working_memory"],
        listing=list(zip(contents["skill_index"], startup.listing, strict=True)),
        history=history,
        all_rules=reviewable.values(),
        tokenizer=tokenizer,
    )
    reviewed = Project(site=site, startup=startup, rules=rules)
    findings = ranked(reviewed, as_settings_ask(findings_of(evidence), project), tokenizer.count)
    own_part = None
    listed = {entry.name for entry in startup.listing}
    if history.opening:
        own_part = logged_part(client, history.opening, contents, listed, tokenizer)
    review = Review(
        client=client,
        rules=rules.version,
        has_caps=rules.has_caps,
        assumed=startup.assumed,
        settings_file=rules.settings_file,
        hiding_file=startup.hiding_file or rules.settings_file,
        findings=findings,
        causes=by_cause(findings),
        forbids_findings=bool(project.texts("fail_on")),
        own_part=own_part or measured_part(client, listed, tokenizer),
        patch=partial(patch_for, reviewed, findings),
        revise=lru_cache(_REVISIONS_REMEMBERED)(
            partial(revision_for, reviewed, contents, findings)
        ),
        listing=_beside_what_was_sent(startup.listing, history, tokenizer.count),
        transcripts_examined=history.examined,
        other_clients=tuple(other for other in used_here if other != client),
        reviewable_clients=names,
    )
    # No client says what it left out, so neither does this text.
    parts = [Part("", component, no_marker) for component in components]
    verbosity = settings.choice("verbosity", VERBOSITY_NAMES)
    fetched = [loss for loss in site.losses if loss.code == "not-counted"]
    return Context(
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
        unsized=(*(f"{site.shown(one.path)}: {one.message}" for one in fetched), *servers.unsized),
        how_to_size="To size it, repair the settings, copy what is fetched, or probe the server.",
        deferred=frozenset(servers.deferred),
        spoiled=servers.spoiled,
        on_demand=(*items.on_demand_items(site, startup.on_demand, tokenizer), *servers.on_demand),
    )


def site_of(folder: Path, project: Fields, *, with_user: bool, window: int | None = None) -> Site:
    named = project.text("root")
    root = (folder / named).resolve() if named else files.up_to_repository(folder)[-1]
    if not folder.is_relative_to(root):
        raise project.error("root", "must be this folder or one above it")
    return Site(folder=folder, root=root, with_user=with_user, window=window)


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
