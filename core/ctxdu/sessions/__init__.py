"""Every client's transcripts as one table, and what their calls cost at list price."""
