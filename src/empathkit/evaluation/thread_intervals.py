"""95% intervals for the measures of generation, from resampling whole threads."""

import numpy as np

from empathkit.evaluation.generation import MEASURES, Tallies
from empathkit.evaluation.margins import student
from empathkit.evaluation.metrics import Array
from empathkit.evaluation.resampling import Estimate, interval, resampled


def estimate(tallies: Tallies, measure: str) -> Estimate:
    return interval(_resampled(tallies, measure))


def difference(tallies: Tallies, baseline: Tallies, measure: str) -> Estimate:
    """Both must be of the same threads in the same order, which are drawn alike for both."""
    return interval(_resampled(tallies, measure) - _resampled(baseline, measure))


def relative_margin(tallies: Tallies, baseline: Tallies, measure: str) -> Estimate:
    """As `difference`, in percent of the baseline."""
    below = _resampled(baseline, measure)
    return interval(100 * (_resampled(tallies, measure) / np.where(below, below, np.nan) - 1))


def distinct(tallies: Tallies, order: int) -> Estimate:
    """Different n-grams, in percent of all that were written.

    A thread drawn twice would repeat itself, so here each is left out in turn: a jackknife.
    """
    first, only, grams = (np.array(tallies[f"{n}_{order}"]) for n in ("first", "only", "grams"))
    value, threads = 100 * first.sum() / max(grams.sum(), 1), len(grams)
    if threads < 2:
        return Estimate(float(value), np.nan, np.nan)
    without = 100 * (first.sum() - only) / np.maximum(grams.sum() - grams, 1)
    reach = student(threads - 1) * np.sqrt((threads - 1) * without.var())
    return Estimate(float(value), float(max(value - reach, 0)), float(min(value + reach, 100)))


def _resampled(tallies: Tallies, measure: str) -> Array:
    table = np.array(list(tallies.values()), dtype=float)

    def of_threads(times: Array) -> float:
        return MEASURES[measure](dict(zip(tallies, (table @ times).tolist(), strict=True)))

    return resampled(of_threads, len(tallies["replies"]))
