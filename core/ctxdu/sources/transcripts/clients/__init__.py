"""One small reader for each client."""
