"""Times feedstill beside its peers and prints a Markdown table. Run it on an otherwise idle machine."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

FOLDER = Path(__file__).with_name("benchmarks")
GROUPS = [
    module.name
    for module in pkgutil.iter_modules([str(FOLDER)])
    if "\ndef measure(" in (FOLDER / f"{module.name}.py").read_text(encoding="utf-8")
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real collections")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="groups of jobs to run")
    parser.add_argument("--scratch", type=Path, default=Path("indexes/benchmark"))
    parser.add_argument("--sizes", nargs="+", type=int, default=Bench.sizes, help="feeds, for `scale`")
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.data.resolve(), args.scratch.resolve(), args.sizes)
    print("| Job | feedstill | Peer | Peer's time | Ratio | Note |\n| --- | ---: | --- | ---: | ---: | --- |")
    for group in args.only:
        for row in import_module(f"benchmarks.{group}").measure(bench):
            print(row, flush=True)


if __name__ == "__main__":
    main()
