"""Plain documents, in markup, JSON or tables."""
