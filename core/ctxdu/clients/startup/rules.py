"""What a client tells the pre-run review about itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients.events import Entry, Record
from ctxdu.clients.startup.invocations import skills_typed_or_read
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.servers import ToolList
from ctxdu.clients.startup.site import Site


@dataclass(frozen=True, kw_only=True)
class StartupRules:
    load: Callable[[Site], Startup]
    """Works out what the client would load in a folder."""
    markers: tuple[str, ...]
    """Names of the files and folders which show that the client is used in a folder."""
    is_last_choice: bool = False
    """Reviewed unasked only where no other client has files, so that existing checks stay put."""
    usual_model: str = ""
    """The family of models to count for when the settings name no version. Empty for any."""
    managed_folder: Callable[[], Path] | None = None
    """Where an administrator puts files that apply to every user."""
    skills_invoked_by: Callable[[Entry], list[str]] = skills_typed_or_read
    """The names of the skills that one entry of a transcript invokes."""
    tools_sent_for_server: Callable[[str, Sequence[str], Record], ToolList | None] | None = None
    """Picks an MCP server's part out of a transcript's tool lists and prompt, if logged."""
