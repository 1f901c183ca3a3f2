"""Finds a server in the clients' settings, and works out exactly what would be run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ctxdu.clients.startup.servers import Server
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.model.errors import CtxduError, InputError, suggestion
from ctxdu.sources.project.reader import clients_used_in, rules_by_client, site_of
from ctxdu.sources.project.saved_tools import saved_path
from ctxdu.sources.project.servers import how_to_size
from ctxdu.sources.settings import read_settings


@dataclass(frozen=True, kw_only=True, repr=False)  # It may hold secrets.
class ProbeTarget:
    name: str
    client: str
    configured_in: Path
    words: tuple[str, ...]
    spelled: tuple[str, ...]
    """The words and the values of variables as the settings have them, before expansion."""
    environment: Mapping[str, str]
    """What the settings add to `inherited`."""
    inherited: Mapping[str, str]
    folder: Path
    fingerprint: str
    saved_as: Path


def find_target(name: str, folder: Path, client: str | None) -> ProbeTarget:
    """Unless a client is named, the first that has such a server, the likeliest first."""
    if not files.is_folder(folder):
        raise InputError(folder, "no such folder")
    project = read_settings(folder.resolve()).section("project", None)
    place = site_of(folder.resolve(), project, with_user=True)
    reviewable = rules_by_client()
    if client and client not in reviewable:
        raise CtxduError(f"--client: no rules for {client!r}; {suggestion(client, reviewable)}")
    usual = project.choice("client", tuple(reviewable))
    used_here = clients_used_in(place.chain, reviewable)
    candidates = [client] if client else list(filter(None, (usual, *used_here, *reviewable)))

    others: list[str] = []
    for candidate in dict.fromkeys(candidates):
        site = replace(place, looks_below=False)  # A copy has no losses yet.
        servers = reviewable[candidate].load(site).servers
        if name in servers:
            return _target(site, servers[name], candidate)
        others += servers
        for loss in site.losses:
            if loss.code == "malformed-settings" and candidate == candidates[0]:
                raise InputError(loss.path, loss.message, loss.line)
    raise CtxduError(f"no enabled MCP server {name!r}; {suggestion(name, dict.fromkeys(others))}")


def _target(site: Site, server: Server, client: str) -> ProbeTarget:
    launch = server.launch
    if server.is_remote:
        cause = f"{server.name} is reached over HTTP, and ctxdu makes no network request"
        raise InputError(server.path, f"{cause}; {how_to_size(site, server)}")
    if launch is None:
        raise InputError(server.path, f"{server.name} has no command")
    try:
        words = tuple(map(launch.expand, launch.words))
        environment = {name: launch.expand(value) for name, value in launch.environment.items()}
        folder = site.folder / launch.expand(launch.folder)
    except CtxduError as error:
        raise InputError(server.path, f"cannot start {server.name}: {error}") from error
    passed_on = os.environ if launch.inherited is None else launch.inherited
    return ProbeTarget(
        name=server.name,
        client=client,
        configured_in=server.path,
        words=words,
        spelled=(*launch.words, *launch.environment.values()),
        environment=environment,
        inherited={name: os.environ[name] for name in passed_on if name in os.environ},
        folder=folder,
        fingerprint=launch.fingerprint,
        saved_as=_place_to_save(site, server),
    )


def _place_to_save(site: Site, server: Server) -> Path:
    """Over the list that a review would read, or else beside the server's settings."""
    upwards = site.chain[::-1]
    with_list = [one for one in upwards if files.is_file(saved_path(one, server.name))]
    with_settings = [one for one in upwards if server.path.is_relative_to(one)]
    path = saved_path((with_list or with_settings or [site.root])[0], server.name)
    if Path(os.path.realpath(path)) != path:
        raise InputError(path, "it is behind a link, which could lead to any file of yours")
    return path
