"""Rebuilds the results of both papers: Team Hawk's and SDMPED's.

    python benchmarks/papers --data DATA --runs FOLDER [--only NAME...]

Each run writes its figures as it ends, and one whose figures are there is skipped, so the same
command goes on after a stop. The runs folder holds the corpus, the models and their outputs.
"""

import argparse
import sys
from fnmatch import filter as matching
from pathlib import Path

import hawk
import hawk_tables
import sdmped
import sdmped_tables
from sdmped_measuring import Bench
from sdmped_runs import RUNS

from empathkit.errors import EmpathkitError
from empathkit.networks.hardware import training_device

HERE = Path(__file__).resolve().parent
NAMES = [*hawk.SYSTEMS, *RUNS]


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("--data", type=Path, required=True, help="A folder with wassa and reddit-college.")
    add("--runs", type=Path, required=True, help="Where the corpus and the models go.")
    add("--only", nargs="*", default=["*"], metavar="NAME", help=f"Of: {' '.join(NAMES)}")
    add(
        "--size", choices=["full", "twin"], default="twin" if training_device() == "cpu" else "full"
    )
    add("--results", type=Path, default=HERE / "results", help="Where the figures go.")
    add("--recipes", type=Path, default=HERE.parents[1] / "recipes" / "papers")
    add("--corpus", type=Path, help="One made by `empathkit corpus`, in place of reddit-college.")
    add("--split", choices=["validation", "test"], default="test", help="Of the corpus.")
    add("--per-thread", type=int, default=3, metavar="N", help="The most replies measured in one.")
    given = parser.parse_args()
    if unknown := [name for name in given.only if not matching(NAMES, name)]:
        parser.error(f"no run is called {unknown[0]}; choose from {', '.join(NAMES)}")
    if given.per_thread < 1:
        parser.error("--per-thread must be at least 1")
    if given.corpus and not given.corpus.is_dir():
        parser.error(f"--corpus {given.corpus}: no such folder")
    return given


def main() -> None:
    given = options()
    chosen = {name for pattern in given.only for name in matching(NAMES, pattern)}
    folders = {"data": given.data, "results": given.results}
    scorers = hawk.Study(chosen, runs=given.runs, recipes=given.recipes, size=given.size, **folders)
    corpus = given.corpus or given.runs / "corpus"
    bench = Bench(corpus, given.runs, given.recipes, given.size, given.split, given.per_thread)
    generators = sdmped.Study(chosen, bench, **folders)
    scorers.run()
    generators.run()

    text = f"{hawk_tables.tables(scorers.figures)}\n{sdmped_tables.tables(generators.figures)}"
    given.results.mkdir(parents=True, exist_ok=True)
    name = "tables.md" if given.size == "twin" else f"tables-{given.size}.md"
    (given.results / name).write_text(text, encoding="utf-8")
    print(text, end="")


if __name__ == "__main__":
    try:
        main()
    except (EmpathkitError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
