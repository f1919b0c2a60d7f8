"""The runs of the SDMPED paper that are done, and those that are due."""

import sys
from contextlib import nullcontext
from pathlib import Path

from recording import read_figures, save
from sdmped_corpus import make_corpus
from sdmped_measuring import Bench
from sdmped_runs import RUNS

from empathkit.errors import EmpathkitError
from empathkit.networks.hardware import training_device
from empathkit.networks.sdmped.contexts import contexts_kept_in

FORMAT_VERSION = 1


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
                make_corpus(data, bench.corpus, results / "labels.parquet")
            self._check_examples()

    def run(self) -> None:
        kept = self._bench.runs / "contexts"
        for at, run in enumerate(self._due, 1):
            print(f"{run.name} ({at} of {len(self._due)})", file=sys.stderr)
            # A card reads a context faster than a disk gives it back.
            with contexts_kept_in(kept) if training_device() == "cpu" else nullcontext():
                figures = self._bench.measure(run)
            self.figures[run.name] = {"format_version": FORMAT_VERSION, **figures}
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
