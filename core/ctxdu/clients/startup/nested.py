"""Instruction files in subfolders, which a client loads once it works there."""

from collections.abc import Iterator

from ctxdu.clients.startup.loaded import Loaded
from ctxdu.clients.startup.site import Site


def nested_instructions(site: Site, *names: str) -> Iterator[Loaded]:
    for path in site.below(*names):
        if content := site.read_once(path):
            yield Loaded(path=path, text=content, note="when a file there is read")
