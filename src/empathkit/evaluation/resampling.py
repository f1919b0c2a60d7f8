"""95% percentile intervals, from resampling whole cases such as threads."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from empathkit.evaluation.metrics import Array


class Estimate(NamedTuple):
    """NaN where it is not defined, as for the interval of one case."""

    value: float
    low: float
    high: float

    def rounded(self) -> tuple[float | None, float | None, float | None]:
        """As a row of results has it."""
        value, low, high = (round(each, 3) if np.isfinite(each) else None for each in self)
        return value, low, high


def resampled(
    measure: Callable[[Array], Any], cases: int, *, seed: int = 0, draws: int = 1000
) -> Array:
    """The measure of the cases as they are, and then of each draw.

    `measure` is told how often each case counts. Two measures of the same cases get the same
    draws, so their difference is paired.
    """
    rng, once = np.random.default_rng(seed), np.ones(cases, dtype=np.int64)
    drawn = (rng.multinomial(cases, once / cases) for _ in range(draws if cases > 1 else 0))
    return np.array([measure(once), *map(measure, drawn)])


def interval(figures: Array) -> Estimate:
    """Of what `resampled` gives. A draw on which the measure is not defined is passed over."""
    value, drawn = float(figures[0]), figures[1:][np.isfinite(figures[1:])]
    if not (np.isfinite(value) and len(drawn)):
        return Estimate(value, np.nan, np.nan)
    return Estimate(value, *np.percentile(drawn, [2.5, 97.5]).tolist())
