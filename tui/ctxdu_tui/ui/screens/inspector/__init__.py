"""The inspector. `screen` puts it together, and each other module owns one group of keys."""

from ctxdu_tui.ui.screens.inspector.screen import Inspector

__all__ = ["Inspector"]
