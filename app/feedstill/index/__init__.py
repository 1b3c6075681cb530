"""Analysis, the Lucene indexes and the exact counts. The only code that touches Java."""
