"""Entry identity, merging of fetches, sampling and the JSONL record."""
