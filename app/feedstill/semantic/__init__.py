"""Embeddings of feeds, for the `hybrid` system. Needs the `semantic` extra."""
