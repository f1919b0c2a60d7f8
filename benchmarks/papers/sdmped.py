"""The runs of the SDMPED paper that are done, those that are due, and the corpus that they need."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from recording import read_figures, save
from sdmped_measuring import Bench
from sdmped_runs import RUNS

from empathkit.api.corpus import build_corpus
from empathkit.cli.console import StandardError
from empathkit.errors import EmpathkitError
from empathkit.formats.record import ReadOptions
from empathkit.training.sets.risk import college_threads

FORMAT_VERSION = 1
FORUMS = ("College", "CollegeRant", "GradSchool")


def make_corpus(data: Path, corpus: Path) -> None:
    corpus.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=corpus.parent) as temporary:
        threads = Path(temporary, "reddit-college.jsonl")
        with threads.open("w", encoding="utf-8") as file:
            for forum in FORUMS:
                file.writelines(json.dumps(each) + "\n" for each in college_threads(data, forum))
        build_corpus(threads, corpus, ReadOptions(), StandardError())


class Study:
    """The figures so far. A wrong recipe or corpus is named here, and not hours on."""

    def __init__(self, chosen: set[str], bench: Bench, *, data: Path, results: Path) -> None:
        self._bench = bench
        self._paths = {name: results / f"sdmped-{bench.size}" / f"{name}.json" for name in RUNS}
        self.figures = {
            name: read_figures(path, "examples", "tallies", version=FORMAT_VERSION)
            for name, path in self._paths.items()
            if path.exists()
        }
        runs = [run for name, run in RUNS.items() if name in chosen]
        for run in (each for each in runs if each.recipe):
            recipe = bench.recipe(run).content()
            if run.name in self.figures and self.figures[run.name]["recipe"] != recipe:
                remark = "its recipe has changed since. Delete it to run it again."
                print(f"{self._paths[run.name]}: {remark}", file=sys.stderr)
        self._due = [run for run in runs if run.name not in self.figures]
        if self._due:
            if not bench.corpus.exists():
                make_corpus(data, bench.corpus)
            self._check_examples()

    def run(self) -> None:
        for at, run in enumerate(self._due, 1):
            print(f"{run.name} ({at} of {len(self._due)})", file=sys.stderr)
            self.figures[run.name] = {"format_version": FORMAT_VERSION, **self._bench.measure(run)}
            save(self._paths[run.name], self.figures[run.name], separators=(",", ":"))

    def _check_examples(self) -> None:
        subsets = {run.subset for run in [*self._due, *map(RUNS.get, self.figures)]}
        fingerprints = {subset: self._bench.fingerprint(subset) for subset in sorted(subsets)}
        for name, record in self.figures.items():
            if record["examples"] != fingerprints[RUNS[name].subset]:
                raise EmpathkitError(
                    f"{self._paths[name]}: it was measured on other examples, so new figures "
                    "cannot be paired with it. Use the same corpus, --split and --per-thread, or "
                    "name other --results."
                )
