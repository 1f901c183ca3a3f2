"""Each client's loading rules."""
