"""Each system's mean ratings, and how far the raters agree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from empathkit.evaluation.margins import paired_margin
from empathkit.evaluation.metrics import Array
from empathkit.evaluation.rating.ledger import Given, Ledger
from empathkit.evaluation.rating.reliability import coincidences, ordinal_alpha
from empathkit.evaluation.rating.study import ATTRIBUTES, HIGHEST, LOWEST, Attribute, Study
from empathkit.evaluation.resampling import interval, resampled

LABELS = {False: "human-labelled", True: "model-labelled"}
_RANGE = HIGHEST - LOWEST
_FEWEST_SHARED = 10  # on fewer dialogues, alpha's resamples are too alike to show its spread

_Figures = tuple[float | None, float | None, float | None]


class Result(NamedTuple):
    labels: str
    attribute: str
    system: str
    mean: float | None
    low: float | None
    high: float | None
    difference: float | None  # from the first system
    difference_low: float | None
    difference_high: float | None
    alpha: float | None  # over every system's replies
    alpha_low: float | None
    alpha_high: float | None
    dialogues: int
    raters: int


def summarise(ledger: Ledger, *, seed: int) -> tuple[list[Result], int]:
    """With the number of ratings that do not count yet. People and models are never mixed."""
    results: list[Result] = []
    uncounted = sum(map(len, ledger.given.values()))
    for is_model, labels in LABELS.items():
        raters = [
            given for name, given in ledger.given.items() if ledger.is_model[name] == is_model
        ]
        for attribute in ATTRIBUTES:
            if tables := _tables(ledger.study, raters, attribute):
                uncounted -= sum(int((table > 0).sum()) for table in tables.values())
                results += _results(ledger.study, tables, labels, attribute, seed)
    return results, uncounted


def _tables(study: Study, raters: Sequence[Given], attribute: Attribute) -> dict[int, Array]:
    """Raters by replies, for each dialogue. A row is 0 unless its rater rated every reply.

    Otherwise one system could be judged by other raters, or on other dialogues, than the next.
    """
    tables = {}
    for at, dialogue in enumerate(study.dialogues if raters else ()):
        replies = range(len(dialogue.replies))
        table = np.array([[each.get((at, r, attribute), 0) for r in replies] for each in raters])
        table[~table.all(axis=1)] = 0
        if table.any():
            tables[at] = table
    return tables


def _results(
    study: Study, tables: dict[int, Array], labels: str, attribute: str, seed: int
) -> Iterator[Result]:
    means: dict[str, list[float]] = {system: [] for system in study.systems}
    for at, table in tables.items():
        for reply, column in zip(study.dialogues[at].replies, table.T, strict=True):
            for system in reply.systems:
                means[system].append(column[column > 0].mean())
    alpha = _alpha(list(tables.values()), seed)
    raters = int(np.any([table[:, 0] for table in tables.values()], axis=0).sum())
    first = study.systems[0]
    for system, values in means.items():
        own, base = np.array(values), np.array(means[first])
        # The offset matters only where all are equal: an unseen rating may be the whole scale away.
        margin = paired_margin(np.full(len(own), own.mean() - _RANGE / 2), own, seed=seed)
        mean = _around(own.mean(), margin, LOWEST, HIGHEST)
        difference: _Figures = None, None, None
        if system != first:
            margin = paired_margin(base, own, seed=seed)
            difference = _around((own - base).mean(), margin, -_RANGE, _RANGE)
        yield Result(labels, attribute, system, *mean, *difference, *alpha, len(tables), raters)


def _around(value: float, margin: float | None, least: int, most: int) -> _Figures:
    if margin is None:
        return round(float(value), 3), None, None
    low, high = np.clip([value - margin, value + margin], least, most)
    return round(float(value), 3), round(float(low), 3), round(float(high), 3)


def _alpha(tables: list[Array], seed: int) -> _Figures:
    scale = np.arange(LOWEST, HIGHEST + 1)
    pairs = np.array([coincidences((table[..., None] == scale).sum(axis=0)) for table in tables])
    pairs = pairs[pairs.any(axis=(1, 2))]  # the dialogues with two raters or more
    figures = resampled(
        lambda times: ordinal_alpha(np.tensordot(times, pairs, 1)), len(pairs), seed=seed
    )
    alpha, low, high = interval(figures).rounded()
    return (alpha, low, high) if len(pairs) >= _FEWEST_SHARED else (alpha, None, None)
