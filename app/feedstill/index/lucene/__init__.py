"""Lucene's indexes: writing, searching, and reading other people's."""
