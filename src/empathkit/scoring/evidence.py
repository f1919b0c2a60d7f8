"""Turns the model's per-token marks into spans of whole clauses."""

import re
from dataclasses import dataclass

import numpy as np

from empathkit.scoring.measures import KINDS
from empathkit.scoring.network import Floats, Reading

# Up to the next punctuation or line break; twenty words at most, for those who use neither.
_CLAUSE = re.compile(r"(?:\S*[^\s.!?,;:…][^\S\n]+){0,19}\S+")


def clause_starts(text: str) -> list[int]:
    return [clause.start() for clause in _CLAUSE.finditer(text)] or [0]


@dataclass(frozen=True)
class Clauses:
    """A turn's clauses, each with its tokens' mean mark for every kind."""

    spans: list[tuple[int, int]]
    marks: Floats

    @classmethod
    def of(cls, text: str, reading: Reading, turn: int) -> Clauses:
        token_starts = [start for start, _ in reading.encodings[turn].offsets]
        # A leading row of zeros makes the running sum give any range's total.
        marks = np.zeros((len(token_starts) + 1, len(KINDS)), dtype=np.float32)
        for start, end, window in reading.windows[turn]:
            marks[start + 1 : end + 1] = window
        sums = marks.cumsum(axis=0)
        spans = [clause.span() for clause in _CLAUSE.finditer(text)]
        first, last = np.searchsorted(token_starts, spans).T
        return cls(spans, (sums[last] - sums[first]) / np.maximum(last - first, 1)[:, None])

    def evidence(self, kind: str, threshold: float) -> list[tuple[int, int]]:
        """The clauses that reach the threshold, or else the best one, with neighbours joined."""
        marks = self.marks[:, KINDS.index(kind)].tolist()
        threshold = min(threshold, max(marks))
        spans: list[tuple[int, int]] = []
        for at, (start, end) in enumerate(self.spans):
            if marks[at] >= threshold:
                joined = at > 0 and marks[at - 1] >= threshold
                spans.append((spans.pop()[0] if joined else start, end))
        return spans
