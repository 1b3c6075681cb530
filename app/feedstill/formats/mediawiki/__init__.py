"""MediaWiki dumps and their wikitext."""
