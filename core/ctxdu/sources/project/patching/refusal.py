"""The error that leaves one remedy out of a patch."""


class RefusedError(Exception):
    """Its message says why, in words for the user."""
