"""Plain text: its sentences, words and signs of failure, and shell commands."""
