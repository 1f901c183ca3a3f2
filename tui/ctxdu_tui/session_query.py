"""How the sessions screen starts. The command line fills this in without importing Textual."""

from dataclasses import dataclass

from ctxdu.model.sessions import SessionOrder


@dataclass(frozen=True, kw_only=True)
class SessionQuery:
    since: str | None = None
    """As `--since` spells it. None is the default period, or all time if that is empty."""
    client: str | None = None
    order: SessionOrder = "urgency"
    filter: str = ""
    is_ranking: bool = False
