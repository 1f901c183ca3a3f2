"""The screen of every agent's transcripts."""

from ctxdu_tui.ui.screens.sessions.screen import SessionsScreen

__all__ = ["SessionsScreen"]
