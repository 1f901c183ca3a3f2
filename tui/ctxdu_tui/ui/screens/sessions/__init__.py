"""The screen of every agent's transcripts."""
