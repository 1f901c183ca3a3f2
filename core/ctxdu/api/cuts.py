"""What was cut, as the Python API tells it."""

from dataclasses import dataclass

from ctxdu.model.fitted import Fit, FittedItem


@dataclass(frozen=True)
class Cut:
    """One item that was shortened or dropped."""

    id: str
    label: str
    action: str
    reason: str
    saving: int


def cut_of(row: FittedItem, id: str) -> Cut:
    return Cut(id=id, label=row.item.label, action=row.action, reason=row.reason, saving=row.saving)


def cuts_of(fit: Fit) -> list[Cut]:
    """The largest saving comes first."""
    return [cut_of(row, row.item.id) for row in fit.cuts]
