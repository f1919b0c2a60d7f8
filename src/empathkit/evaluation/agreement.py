"""Agreement between one score and its labels, with an interval."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from empathkit.evaluation.labels import NUMERIC
from empathkit.evaluation.metrics import Array, binary_f1, macro_f1, pearson
from empathkit.evaluation.resampling import interval, resampled

_FEWEST_CONVERSATIONS = 5  # draws from fewer differ so little that an interval would mislead


class Agreement(NamedTuple):
    metric: str
    value: float | None  # None where it is not defined, as for labels that never vary
    low: float | None
    high: float | None
    turns: int
    conversations: int


def agreement(
    score: str, gold: Array, given: Array, conversations: Array, *, seed: int
) -> Agreement:
    """The 95% interval comes from resampling whole conversations, whose turns go together."""
    measure: Callable[[Array, Array, Array | None], float]
    if score in NUMERIC:
        name, measure = "pearson", pearson
    else:
        name, measure = ("f1", binary_f1) if score == "risk" else ("macro_f1", macro_f1)
    distinct, owners = np.unique(conversations, return_inverse=True)
    figures = resampled(lambda times: measure(gold, given, times[owners]), len(distinct), seed=seed)
    if len(distinct) < _FEWEST_CONVERSATIONS:
        figures = figures[:1]
    return Agreement(name, *interval(figures).rounded(), len(gold), len(distinct))
