"""What a client tells the pre-run review about itself."""

from collections.abc import Callable
from dataclasses import dataclass

from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.site import Site


@dataclass(frozen=True, kw_only=True)
class StartupRules:
    load: Callable[[Site], Startup]
    """Works out what the client would load in a folder."""
    markers: tuple[str, ...]
    """Names of the files and folders which show that the client is used in a folder."""
    usual_model: str = ""
    """The family of models to count for when the settings name no version. Empty for any."""
