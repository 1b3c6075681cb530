"""Wikipedia as a searchable text and a graph of links, for expanding queries with anchor text."""
