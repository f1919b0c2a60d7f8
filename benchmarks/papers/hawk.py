"""Trains Team Hawk's three systems, and measures them on WASSA's dev sets.

Intervals are 95%, from resampling whole conversations; every system gets the same draws, so
differences are paired.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from recording import Record, read_figures, save

from empathkit.errors import EmpathkitError
from empathkit.evaluation.metrics import Array, pearson
from empathkit.evaluation.resampling import interval, resampled
from empathkit.networks.hardware import scoring_device
from empathkit.scoring.hawk.inputs import Inputs
from empathkit.scoring.measures import RATINGS
from empathkit.scoring.network import cores
from empathkit.scoring.scorer import Scorer
from empathkit.training.examples import Example
from empathkit.training.hawk.batches import gold_ratings
from empathkit.training.hawk.recipe import HawkRecipe
from empathkit.training.hawk.run import train_hawk
from empathkit.training.recipe_file import read_recipe
from empathkit.training.sets import wassa

SYSTEMS = ("hawk-baseline", "hawk-residual", "hawk")
RESAMPLES = 2000
MEASURED = "measured.json"


def train(recipe: HawkRecipe, examples: list[Example], folder: Path) -> Record:
    """Each step's time is logged, so that a run that was stopped counts each step once."""
    log, last = folder / "seconds.tsv", None

    def on_step(done: int, total: int, losses: dict[str, float]) -> None:
        nonlocal last
        if last is not None:  # a sitting's first step follows its start-up
            with log.open("a") as file:
                print(done, time.perf_counter() - last, sep="\t", file=file)
        last = time.perf_counter()
        if done % 100 == 0:
            print(f"{recipe.name}: step {done} of {total}", file=sys.stderr)

    trained = train_hawk(recipe, examples, folder, on_step=on_step)
    seconds = list(dict(np.loadtxt(log, ndmin=2)).values())
    return {
        "model": trained.config.label,
        "steps": trained.steps,
        "seconds": round(sum(seconds)),
        "median_seconds_a_step": round(float(np.median(seconds)), 3),
        "cores": cores(),
        "loss_weights": rounded(trained.loss_weights),
        "validation": rounded(trained.validation),
        "recipe": recipe.model_dump(mode="json"),
    }


def predict(scorer: Scorer, examples: list[Example]) -> list[list[float]]:
    """A turn that was left unscored counts, at the middle of the scale, as in a submission."""
    middle = [sum(ends) / 2 for ends in RATINGS.values()]
    return [
        middle if scores.note else [getattr(scores, name) for name in RATINGS]
        for scores in scorer.score([each.conversation for each in examples])
    ]


def dev_sets(data: Path, inputs: Inputs | None = None) -> dict[str, list[Example]]:
    """2024's articles go by their rank, which only a model's `inputs` can tell."""
    articles = wassa.read_articles(data)
    return {
        "dev_2023": wassa.dev_2023(data, articles),
        "dev_2024": wassa.dev_2024(data, inputs and inputs.by_rank(articles)),
    }


def measured(recipe: HawkRecipe, data: Path, folder: Path) -> Record:
    """A system's training and predictions, which stay in its folder."""
    path = folder / MEASURED
    if path.exists():
        record = json.loads(path.read_bytes())
        if record["training"]["recipe"] == recipe.model_dump(mode="json"):
            return record
    training = train(recipe, wassa.train_2023(data, wassa.read_articles(data)), folder)
    scorer, sets = Scorer(folder, scoring_device()), dev_sets(data, Inputs.load(folder))
    record = {"training": training} | {name: predict(scorer, each) for name, each in sets.items()}
    save(path, record, indent=1)
    return record


def correlations(examples: list[Example], predictions: list[list[float]]) -> Array:
    """A column for each rating and their mean; a row for the whole set, then one for each draw."""
    gold, given = np.array(gold_ratings(examples)).T, np.array(predictions).T
    owners = np.repeat(np.arange(len(examples)), [len(each.labels) for each in examples])
    found = resampled(
        lambda times: [pearson(*pair, times[owners]) for pair in zip(gold, given, strict=True)],
        len(examples),
        draws=RESAMPLES,
    )
    return np.c_[found, np.mean(found, axis=1)]


def intervals(figures: Array) -> Record:
    columns = zip([*RATINGS, "mean"], figures.T, strict=True)
    return {name: rounded(interval(column)._asdict()) for name, column in columns}


def rounded(figures: dict[str, float]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in figures.items()}


class Study:
    """The figures so far. A wrong recipe or a missing file is named here, before any training."""

    def __init__(
        self, chosen: set[str], *, data: Path, runs: Path, recipes: Path, size: str, results: Path
    ) -> None:
        self._data, self._runs = data, runs
        self._path = results / ("hawk.json" if size == "twin" else f"hawk-{size}.json")
        self.figures: Record = {"systems": {}, "differences": {}}
        if self._path.exists():
            self.figures = read_figures(self._path, *self.figures)
        done = self.figures["systems"]
        self._due: dict[str, HawkRecipe] = {}
        for system in (each for each in SYSTEMS if each in chosen):
            recipe = read_recipe(path := recipes / f"{system}.toml", twin=size == "twin")
            if not isinstance(recipe, HawkRecipe):
                raise EmpathkitError(f"{path}: it is not a recipe of Team Hawk's.")
            if system not in done:
                self._due[system] = recipe
            elif done[system]["recipe"] != recipe.model_dump(mode="json"):
                remark = f"{system}'s recipe has changed since. Delete the file to run it again."
                print(f"{self._path}: {remark}", file=sys.stderr)
        self._sets = dev_sets(data) if self._due else {}

    def run(self) -> None:
        for system, recipe in self._due.items():
            record = measured(recipe, self._data, self._runs / system)
            figures = {name: intervals(each) for name, each in self._drawn(record).items()}
            self.figures["systems"][system] = figures | record["training"]
            self.figures["differences"] |= self._differences()
            save(self._path, self.figures, indent=1)
            print(f"{system}: mean r on 2023 dev {figures['dev_2023']['mean']}", file=sys.stderr)

    def _drawn(self, record: Record) -> dict[str, Array]:
        return {name: correlations(each, record[name]) for name, each in self._sets.items()}

    def _differences(self) -> Record:
        """They need both systems' predictions, which only the runs folder has."""
        done, drawn = self.figures["systems"], {}
        for system in (each for each in SYSTEMS if each in done):
            path = self._runs / system / MEASURED
            record = json.loads(path.read_bytes()) if path.exists() else None
            if record and record["training"]["model"] == done[system]["model"]:
                drawn[system] = self._drawn(record)
            else:
                print(
                    f"{path}: the predictions behind its figures are gone, so nothing new is "
                    f"paired with {system}. Delete {self._path} to run it again.",
                    file=sys.stderr,
                )
        return {
            f"{later} minus {earlier}": {
                name: intervals(drawn[later][name] - drawn[earlier][name]) for name in self._sets
            }
            for earlier, later in combinations(drawn, 2)
        }
