"""Scoring, expansion, aggregation and fusion."""
