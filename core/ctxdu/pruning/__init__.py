"""Shorter forms of text, the ladders that lead down to them, and what each is worth."""
