"""Starts Pyserini's JVM."""
