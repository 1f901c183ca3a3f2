"""Transcripts. `opening` recognises one, and `live` turns it into a `Context`."""
