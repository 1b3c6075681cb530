"""Plumbing that knows nothing of feeds: errors, workers, progress, durable files."""
