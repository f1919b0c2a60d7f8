"""Sets a model's thresholds on tuning data, using the int8 weights that will ship."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from empathkit.evaluation.metrics import macro_f1, word_f1
from empathkit.scoring.evidence import Clauses
from empathkit.scoring.measures import EMOTIONS, KINDS
from empathkit.scoring.model import Thresholds
from empathkit.scoring.network import Network, Reading
from empathkit.scoring.scorer import decide_levels
from empathkit.training.examples import Example, Labels

# With fewer labels than this, a tuned threshold would mostly fit their noise.
_FEWEST = 50
_FALSE_ALARMS = 0.04  # the share of safe turns that `risk` may flag


@dataclass(frozen=True)
class _Tried:
    text: str
    labels: Labels
    reading: Reading
    at: int


def calibrate(
    network: Network, examples: dict[str, list[Example]], start: Thresholds
) -> Thresholds:
    """`examples` holds the tuning data for each of `levels`, `emotion` and `risk`."""
    levels, emotion, risk = (
        _try(network, examples.get(name, [])) for name in ("levels", "emotion", "risk")
    )
    return replace(
        start,
        levels={kind: _levels(levels, kind) or start.levels[kind] for kind in KINDS},
        evidence={kind: _evidence(levels, kind) or start.evidence[kind] for kind in KINDS},
        emotion_bias=_emotion_bias(emotion) or start.emotion_bias,
        risk=_risk(risk) or start.risk,
    )


def _try(network: Network, examples: list[Example]) -> list[_Tried]:
    readings = network.read([example.conversation for example in examples])
    places = [(reading, at) for reading in readings for at in range(len(reading.notes))]
    turns = [pair for each in examples for pair in zip(each.texts, each.labels, strict=True)]
    return [
        _Tried(text, labels, reading, at)
        for (text, labels), (reading, at) in zip(turns, places, strict=True)
        if reading.notes[at] is None
    ]


def _best(candidates: Sequence[float], merit: Callable[[float], float]) -> float:
    """The best on a smoothed curve, since one lucky value on little data would not hold."""
    merits = np.pad([merit(candidate) for candidate in candidates], 1, mode="edge")
    return candidates[int(np.convolve(merits, [1, 2, 1], mode="valid").argmax())]


def _steps(low: int, high: int) -> list[float]:
    return [percent / 100 for percent in range(low, high + 1, 5)]


def _levels(tried: Iterable[_Tried], kind: str) -> list[float] | None:
    known = [each for each in tried if kind in each.labels.values]
    if len(known) < _FEWEST:
        return None
    gold = np.array([round(each.labels.values[kind]) for each in known])
    chances = np.array([each.reading.levels[each.at, KINDS.index(kind)] for each in known])
    there = _best(_steps(30, 60), lambda low: macro_f1(gold > 0, chances[:, 0] >= low))
    strong = _best(_steps(35, 80), lambda top: macro_f1(gold, decide_levels(chances, [there, top])))
    return [there, strong]


def _evidence(tried: Iterable[_Tried], kind: str) -> float | None:
    known = [each for each in tried if kind in each.labels.evidence]
    if len(known) < _FEWEST // 2:
        return None
    clauses = [Clauses.of(each.text, each.reading, each.at) for each in known]
    merit = partial(
        word_f1, [each.text for each in known], [each.labels.evidence[kind] for each in known]
    )
    return _best(_steps(35, 60), lambda low: merit([each.evidence(kind, low) for each in clauses]))


def _emotion_bias(tried: Iterable[_Tried]) -> dict[str, float] | None:
    known = [each for each in tried if each.labels.emotion]
    if len(known) < _FEWEST * len(EMOTIONS):
        return None
    gold = np.array([EMOTIONS.index(each.labels.emotion or "") for each in known])
    logits = np.array([each.reading.emotions[each.at] for each in known])
    bias = np.zeros(len(EMOTIONS))

    def merit(emotion: int, value: float) -> float:
        bias[emotion] = value
        return macro_f1(gold, (logits + bias).argmax(axis=1))

    for _, emotion in product(range(2), range(len(EMOTIONS))):
        bias[emotion] = _best([step / 4 for step in range(-4, 5)], partial(merit, emotion))
    return dict(zip(EMOTIONS, bias.tolist(), strict=True))


def _risk(tried: Iterable[_Tried]) -> list[float] | None:
    known = [each for each in tried if "risk" in each.labels.values or each.labels.crisis]
    danger = np.array([each.labels.crisis or each.labels.values["risk"] == 1 for each in known])
    if min(danger.sum(), len(known) - danger.sum()) < _FEWEST:
        return None
    chances = np.array([each.reading.risk[each.at] for each in known])

    def merit(thresholds: tuple[float, float]) -> tuple[float, float, float, float]:
        """The most danger found within the limit. Stated danger gets the benefit of a tie."""
        flagged = (chances >= thresholds).max(axis=1)
        excess = max(flagged[~danger].mean() - _FALSE_ALARMS, 0)
        return -excess, flagged[danger].mean(), -thresholds[0], thresholds[1]

    return list(max(product(_steps(50, 80), _steps(20, 80)), key=merit))
