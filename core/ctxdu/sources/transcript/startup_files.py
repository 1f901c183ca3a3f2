"""The files that a client loads at its start, as they are on this machine today."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.protocol import Client, FixedPiece
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.model.errors import CtxduError


class _SiteAtStart(Site):
    def below(self, *names: str) -> Iterator[Path]:
        """Files further down are not loaded at the start, and finding them walks the whole tree."""
        return iter(())


def startup_pieces(client: Client, folder: Path) -> tuple[FixedPiece, ...]:
    """No trouble with the folder may stop a transcript from opening."""
    rules = client.startup_rules()
    if rules is None:
        return ()
    try:
        folder = folder.resolve()
        site = _SiteAtStart(folder=folder, root=files.up_to_repository(folder)[-1], with_user=True)
        startup = rules.load(site)
    except (CtxduError, OSError, ValueError):
        return ()

    texts: dict[Path, str] = {}
    for loaded in (*startup.instructions, *startup.memory):
        texts[loaded.path] = texts.get(loaded.path, "") + loaded.text
    return tuple(
        FixedPiece(
            name=f"file-{site.shown(path)}",
            label=site.shown(path),
            evidence="as read today",
            remedy="shorten it; `ctxdu .` shows where",
            text=text,
            path=path,
        )
        for path, text in texts.items()
        if text.strip()
    )
