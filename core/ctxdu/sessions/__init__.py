"""Every client's transcripts as one table, kept quick by an index in the cache folder."""
