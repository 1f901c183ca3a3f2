"""What Claude Code sends again after a compaction. The limits are the client's own."""

from collections.abc import Sequence

from ctxdu.clients.survivors import Survivors
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import FittedItem

_LONGEST_SKILL = 5000
_ALL_SKILLS = 25_000
_FILES_ATTACHED = 5
_LONGEST_FILE = 5000


def survivors(items: Sequence[FittedItem]) -> Survivors:
    skills = [row.tokens for row in items if row.item.role == "invoked_skill"]
    skill_tokens = min(_ALL_SKILLS, sum(min(size, _LONGEST_SKILL) for size in skills))
    recent_files = _file_sizes(items)[-_FILES_ATTACHED:]
    file_tokens = sum(size for size in recent_files if size <= _LONGEST_FILE)

    reloaded = ["auto memory"]
    if recent_files:
        reloaded.append(counted(len(recent_files), "recent file"))
    cut = []
    if skills:
        cut.append(f"{counted(len(skills), 'invoked skill')}, to {_LONGEST_SKILL:,} tokens each")
    lost = []
    if nested := sum(row.item.role == "memory" for row in items):
        lost.append(f"{counted(nested, 'nested instruction file')} until needed again")
    return Survivors(
        tokens=skill_tokens + file_tokens,
        reloaded=tuple(reloaded),
        cut=tuple(cut),
        lost=tuple(lost),
    )


def _file_sizes(items: Sequence[FittedItem]) -> list[int]:
    """Of the files read with its Read tool. It keeps no track of those read through the shell."""
    sizes = {}
    for row in items:
        facets = row.item.facets
        if row.item.role == "result" and facets.get("tool") == "Read" and "file" in facets:
            sizes[facets["file"]] = row.tokens
    return list(sizes.values())
