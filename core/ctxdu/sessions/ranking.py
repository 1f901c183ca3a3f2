"""What cost most to carry, across many transcripts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from zlib import crc32

import msgspec

from ctxdu.io.secrets import masked
from ctxdu.model.facts import Link
from ctxdu.model.sessions import Expense, Ranking, project_of
from ctxdu.model.spend import Burden, Subject
from ctxdu.sessions.index import Index
from ctxdu.sessions.reading import Digested, Version


class _Burdens(msgspec.Struct, frozen=True):
    version: Version
    copied: int
    """A checksum of the ids of the calls that were left to other transcripts."""
    burdens: list[Burden]


class Ranker:
    def __init__(self) -> None:
        self.index = Index("ranking", _Burdens)

    def rank(self, transcripts: Sequence[tuple[Link, Digested]]) -> Iterator[Callable[[], Ranking]]:
        """Pauses at the start and after each transcript, with a way to get the ranking so far."""
        burdens: list[Burden] = []
        transcripts_with: Counter[Subject] = Counter()
        counted: set[str] = set()
        failed = 0
        yield partial(Ranking, unread=len(transcripts))
        for done, (link, reading) in enumerate(transcripts, start=1):
            ids = {key for digest in reading.digests for key in digest.charges.keys if key}
            if (own := self._burdens_of(link, reading, ids & counted)) is None:
                failed += 1
            else:
                counted |= ids
                burdens += own
                transcripts_with.update({burden.subject for burden in own})
            yield partial(_ranking, burdens, transcripts_with, len(transcripts) - done, failed)

    def _burdens_of(self, link: Link, reading: Digested, copied: set[str]) -> list[Burden] | None:
        if reading.error:
            return None
        checksum = crc32(" ".join(sorted(copied)).encode())
        kept = self.index.get(link)
        if kept and kept.version == reading.version and kept.copied == checksum:
            return kept.burdens
        from ctxdu.spend.subjects import carried_by_subject

        burdens: list[Burden] = []
        try:
            for digest in reading.digests:
                session = digest.subagent or link.session
                burdens += map(_masked, carried_by_subject(Path(link.path), session, copied))
        except Exception:  # noqa: BLE001 - one odd file is counted as failed, and hides no other
            return None
        self.index.put(link, _Burdens(reading.version, checksum, burdens))
        return burdens


def _masked(burden: Burden) -> Burden:
    return burden._replace(subject=burden.subject._replace(name=masked(burden.subject.name)))


def _ranking(
    burdens: list[Burden], transcripts_with: Counter[Subject], unread: int, failed: int
) -> Ranking:
    from ctxdu.spend.subjects import ranked

    expenses = (
        Expense(
            kind=burden.subject.kind,
            name=_name_of(burden.subject),
            carried=burden.carried,
            cost=burden.cost,
            transcripts=transcripts_with[burden.subject],
            lever=burden.lever,
            is_partly_unpriced=burden.is_partly_unpriced,
        )
        for burden in ranked(burdens)
    )
    return Ranking(expenses=tuple(expenses), unread=unread, failed=failed)


def _name_of(subject: Subject) -> str:
    """A file is named with its project, since each project has its own README.md."""
    project = project_of(subject.folder)
    return f"{project}/{subject.name}" if project else subject.name
