"""Half the width of a 95% interval for a difference of means, from resampling whole cases.

Percentiles of the resampled difference are too narrow on a few cases. So it is the t statistic that
is resampled, and its 95th percentile is never taken to be less than Student's. Nor is it taken to
be far more: where most scores are near 0, a resample of only those has a t in the hundreds.
"""

from collections.abc import Sequence

import numpy as np

from empathkit.evaluation.metrics import Array

_LEVEL = 0.95
_RESAMPLES = 1000
_DRAWS_AT_ONCE = 1_000_000
_NO_SPREAD = 1e-12
_MOST_WIDENING = 1.5


def paired_margin(a: Array, b: Array, *, seed: int) -> float | None:
    return _margin([b - a], seed)


def unpaired_margin(a: Array, b: Array, *, seed: int) -> float | None:
    return _margin([-a, b], seed)


def student(freedom: float) -> float:
    """Student's two-sided critical value. With t = sqrt(f) tan x, the density is cos(x)^(f-1)."""
    freedom = min(freedom, 2000)
    edges = np.linspace(0, np.pi / 2, 4001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(_LEVEL, mass / mass[-1], edges[1:])))


def _margin(samples: Sequence[Array], seed: int) -> float | None:
    """For the sum of the means of independent samples."""
    sizes = np.array([len(each) for each in samples])
    if sizes.min() < 2:
        return None
    spreads = np.array([each.var(ddof=1) for each in samples])
    variances = spreads / sizes
    if variances.sum() < _NO_SPREAD:
        # All agree. Allow for the share of cases that could go the other way and still be unseen.
        unseen = 1 - ((1 - _LEVEL) / 2) ** (1 / sizes.min())
        return float(2 * unseen * abs(sum(each[0] for each in samples)))
    welch = student(variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum())
    own = np.clip(_resampled(samples, seed), welch, _MOST_WIDENING * welch) * np.sqrt(
        variances.sum()
    )
    # A small side can look steady by luck, so it is granted the spread of the two together.
    pooled = np.average(spreads, weights=sizes - 1) * (1 / sizes).sum()
    return float(max(own, student(int((sizes - 1).sum())) * np.sqrt(pooled)))


def _resampled(samples: Sequence[Array], seed: int) -> float:
    rng = np.random.default_rng(seed)
    centred = [np.sort(each) - each.mean() for each in samples]  # the files' order has no say
    step = max(1, _DRAWS_AT_ONCE // max(map(len, samples)))
    statistics = []
    for done in range(0, _RESAMPLES, step):
        draws = [rng.choice(each, (min(step, _RESAMPLES - done), len(each))) for each in centred]
        shift = np.sum([each.mean(axis=1) for each in draws], axis=0)
        variance = np.sum([each.var(axis=1, ddof=1) / each.shape[1] for each in draws], axis=0)
        varied = variance >= _NO_SPREAD
        statistics.append(np.abs(shift[varied]) / np.sqrt(variance[varied]))
    found = np.concatenate(statistics)
    return float(np.quantile(found, _LEVEL)) if len(found) else 0.0
