"""The one way in from disk: encodings, parsing, limits, git and stored state."""
