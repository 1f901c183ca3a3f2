"""One small reader for each way of laying out work."""
