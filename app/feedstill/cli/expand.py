import argparse
from itertools import zip_longest

import feedstill
from feedstill.cli import options
from feedstill.cli.outputs import Files
from feedstill.cli.terminal import notice, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_query(parser)
    options.add_index(parser)
    options.add_wiki(parser)
    options.add_system(parser, "cmu-feed")
    options.add_json(parser)


def files(args: argparse.Namespace) -> Files:
    return Files()


def run(args: argparse.Namespace) -> None:
    expansions = feedstill.Searcher(args.index, args.wiki).expand(options.query_text(args), args.system)
    if not expansions.rm:
        notice("No feed has any of these words, so there is no feedback.")
    if args.wiki and not expansions.wiki:
        notice("Wikipedia adds nothing to this query.")
    if args.json:
        print_json(expansions)
        return
    columns = {"relevance model": expansions.rm} | ({"Wikipedia": expansions.wiki} if args.wiki else {})
    cells = [[f"{weight:.4f}  {term}" for term, weight in terms] for terms in columns.values()]
    if any(cells):
        print_table(list(columns), zip_longest(*cells, fillvalue=""), text_columns=len(columns))
