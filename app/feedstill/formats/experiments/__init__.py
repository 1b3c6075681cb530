"""Topics, judgments and runs."""
