"""The ctxdu command and its screen."""
