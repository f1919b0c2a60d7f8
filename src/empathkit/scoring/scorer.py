"""The scorer: conversations in, each turn's scores out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from empathkit.conversation import Conversation
from empathkit.scoring.batched import BatchedNetwork
from empathkit.scoring.context import Context
from empathkit.scoring.evidence import Clauses
from empathkit.scoring.hawk.network import HawkNetwork
from empathkit.scoring.measures import EMOTIONS, KINDS, RATINGS
from empathkit.scoring.model import read_config
from empathkit.scoring.network import Floats, Network, Reading, Recall
from empathkit.scoring.runtime import open_session


class Scores(NamedTuple):
    empathy: float | None = None
    intensity: float | None = None
    polarity: float | None = None
    reaction: float | None = None
    interpretation: float | None = None
    exploration: float | None = None
    reaction_level: int | None = None
    interpretation_level: int | None = None
    exploration_level: int | None = None
    evidence: Sequence[tuple[str, int, int]] = ()  # kind, start, end
    support: float | None = None
    emotion: str | None = None
    risk: bool | None = None
    note: str | None = None


def decide_levels(chances: Floats, thresholds: Sequence[Any]) -> NDArray[np.int64]:
    """0, 1 or 2, from the chances that a kind of empathy is there and that it is strong."""
    passed = chances >= np.array(thresholds)
    return passed[..., 0] * (1 + passed[..., 1])


class Scorer:
    def __init__(
        self, folder: Path, device: str = "cpu", float_encoder: Path | None = None
    ) -> None:
        """The int8 encoder runs on the CPU alone. Elsewhere, `float_encoder` takes its place."""
        self.config = read_config(folder)
        self.network: HawkNetwork | Network
        if self.config.network == "hawk":
            self.network = HawkNetwork(folder, device)
        elif float_encoder:
            self.network = BatchedNetwork(folder, open_session(float_encoder, device=device))
            # Its scores differ a little, so rows and journals must be able to tell the two apart.
            self.config = replace(self.config, name=f"{self.config.name}-float")
        else:
            self.network = Network(folder)

    def score(self, conversations: Sequence[Conversation]) -> Iterator[Scores]:
        """The scores of every turn of the conversations, in order."""
        return (scores for scores, _ in self.score_finely(conversations))

    def score_finely(
        self, conversations: Sequence[Conversation]
    ) -> Iterator[tuple[Scores, Floats]]:
        """As `score`, with each turn's logits for `FINE_EMOTIONS`."""
        turns = (
            (turn.text or "", answered is not None)
            for conversation in conversations
            for turn, answered in zip(conversation.turns, conversation.answers, strict=True)
        )
        for reading in self.network.read(conversations):
            yield from zip(self._decide(reading, turns), reading.fine, strict=True)

    def new_recall(self) -> Recall:
        return self.network.recall(Context(room=0))

    def score_latest(self, conversation: Conversation, recall: Recall) -> Scores:
        """What `score` gives its last turn, for one turn's work. Call it after each new turn."""
        turn = conversation.turns[-1].text or "", conversation.answers[-1] is not None
        return next(self._decide(self.network.read_latest(conversation, recall), iter([turn])))

    def _decide(self, reading: Reading, turns: Iterator[tuple[str, bool]]) -> Iterator[Scores]:
        thresholds, learned = self.config.thresholds, self.config.measures

        def known(values: NDArray[Any], measures: Sequence[str]) -> list[list[Any]]:
            return np.where([name in learned for name in measures], values, None).tolist()  # type: ignore[call-overload]

        lowest, highest = zip(*RATINGS.values(), strict=True)
        ratings = known(_rounded(reading.ratings.clip(lowest, highest)), list(RATINGS))
        expected = _rounded(reading.levels[..., 0] * (1 + reading.levels[..., 1]))
        strengths = known(expected, KINDS)
        levels = known(decide_levels(reading.levels, list(thresholds.levels.values())), KINDS)
        support = _rounded(expected.sum(axis=1)).tolist()
        has_support = all(kind in learned for kind in KINDS)
        emotions = (reading.emotions + list(thresholds.emotion_bias.values())).argmax(1).tolist()
        risks = (reading.risk >= thresholds.risk).max(axis=1).tolist()

        for at, (note, (text, answers)) in enumerate(zip(reading.notes, turns, strict=False)):
            if note:
                yield Scores(note=note)
                continue
            toward_other = (
                [
                    *strengths[at],
                    *levels[at],
                    self._evidence(text, levels[at], reading, at),
                    support[at] if has_support else None,
                ]
                if answers
                else _ANSWERS_NOBODY
            )
            emotion = EMOTIONS[emotions[at]] if "emotion" in learned else None
            risk = risks[at] if "risk" in learned else None
            yield Scores._make([*ratings[at], *toward_other, emotion, risk, None])

    def _evidence(
        self, text: str, levels: list[int | None], reading: Reading, turn: int
    ) -> list[tuple[str, int, int]]:
        if not any(levels) or "evidence" not in self.config.measures:
            return []
        clauses = Clauses.of(text, reading, turn)
        spans = [
            (kind, start, end)
            for kind, level in zip(KINDS, levels, strict=True)
            if level
            for start, end in clauses.evidence(kind, self.config.thresholds.evidence[kind])
        ]
        return sorted(spans, key=lambda span: span[1])


_ANSWERS_NOBODY = Scores()[Scores._fields.index("reaction") : Scores._fields.index("emotion")]


def _rounded(values: NDArray[Any]) -> NDArray[np.float64]:
    return values.astype(np.float64).round(3) + 0.0  # adding 0 turns -0.0 into 0.0
