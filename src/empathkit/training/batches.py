"""Turns labelled conversations into the scorer's batches."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from empathkit.networks.fast import ScorerBatch
from empathkit.scoring.context import Context
from empathkit.scoring.evidence import clause_starts
from empathkit.scoring.measures import EMOTIONS, FINE_EMOTIONS, KINDS, RATINGS
from empathkit.scoring.windows import WINDOW, split_windows
from empathkit.training.examples import GUESSED, Example, Labels

_UNKNOWN = float("nan")
_SIZED_TOGETHER = 2000  # examples
_SHOWN = 0.15  # below this chance that a kind is there, a guess at its strength means nothing
_FINE_SOURCES = np.array([name.partition("/")[0] for name in FINE_EMOTIONS])


@dataclass(frozen=True)
class Share:
    """One set's part in a run."""

    examples: Sequence[Example]
    passes: float
    weight: float
    until: float


class _Window(NamedTuple):
    turn: int
    tokens: list[int]
    clauses: NDArray[np.int64]  # of its text's tokens, counted through the batch
    marks: NDArray[np.float32]


class ScorerBatches:
    """Every step of a run, planned from the seed, so that a run can go on from any step."""

    def __init__(
        self, shares: Sequence[Share], tokenizer: Tokenizer, *, batch_tokens: int, seed: int
    ) -> None:
        self.tokenizer = tokenizer
        self.opening, self.closing = tokenizer.encode("").ids
        self.batch_tokens = batch_tokens
        rng = random.Random(seed)
        visits = []
        for share in shares:
            sized = [(example, size, share.weight) for example, size in self._sized(share.examples)]
            total = round(len(sized) * share.passes)
            order = [each for _ in range(int(share.passes) + 1) for each in _shuffled(sized, rng)]
            # Each set is spread evenly over its part of the run, one whole pass after another.
            pace = share.until / max(total, 1)
            visits += [((at + rng.random()) * pace, each) for at, each in enumerate(order[:total])]
        self.steps: list[list[tuple[Example, float]]] = []
        filled = batch_tokens
        for _, (example, size, weight) in sorted(visits, key=lambda visit: visit[0]):
            if filled + size / 2 > batch_tokens:
                self.steps.append([])
                filled = 0
            self.steps[-1].append((example, weight))
            filled += size

    def _sized(self, examples: Sequence[Example]) -> Iterator[tuple[Example, int]]:
        for some in batched(examples, _SIZED_TOGETHER, strict=False):
            texts = [text for example in some for text in example.texts]
            sizes = map(len, self.tokenizer.encode_batch_fast(texts))
            yield from ((example, sum(islice(sizes, len(example.labels)))) for example in some)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, step: int) -> ScorerBatch:
        examples = [example for example, _ in self.steps[step]]
        labels = [each for example in examples for each in example.labels]
        windows = list(self._windows(examples))
        lengths = np.array([len(window.tokens) for window in windows])
        rows, places = _pack(lengths)
        tokens, positions = np.zeros((2, rows * WINDOW), dtype=np.int64)
        token_window = np.full(rows * WINDOW, len(windows))
        evidence = np.full((rows * WINDOW, len(KINDS)), _UNKNOWN, dtype=np.float32)
        token_clause = np.zeros(rows * WINDOW, dtype=np.int64)
        for number, (place, window) in enumerate(zip(places, windows, strict=True)):
            ids = window.tokens
            span = slice(place, place + len(ids))
            tokens[span], positions[span], token_window[span] = ids, range(len(ids)), number
            evidence[span][1:-1], token_clause[span][1:-1] = window.marks, window.clauses

        window_turn = np.array([window.turn for window in windows])
        context = Context.of([example.conversation for example in examples])
        history, roles = context.history(window_turn)
        shares = lengths / np.bincount(window_turn, lengths)[window_turn]
        # Losses are summed over turns; this keeps them near 1 whatever the batch's size.
        scale = 25 / self.batch_tokens
        weights = [weight * scale for example, weight in self.steps[step] for _ in example.labels]
        targets = [_targets(each) for each in labels]
        return ScorerBatch(
            tokens=torch.tensor(tokens).view(rows, WINDOW),
            positions=torch.tensor(positions).view(rows, WINDOW),
            token_window=torch.tensor(token_window).view(rows, WINDOW),
            token_clause=torch.tensor(token_clause),
            window_turn=torch.tensor(window_turn),
            window_share=torch.tensor(shares, dtype=torch.float32),
            addressee=torch.tensor(context.answers[window_turn]),
            history=torch.tensor(history),
            roles=torch.tensor(roles),
            weights=torch.tensor(weights),
            targets={"evidence": torch.tensor(evidence)}
            | {
                name: torch.tensor(np.array([each[name] for each in targets], np.float32))
                for name in targets[0]
            },
        )

    def _windows(self, examples: list[Example]) -> Iterator[_Window]:
        turns = (pair for each in examples for pair in zip(each.texts, each.labels, strict=True))
        first_clause = 1
        for number, (text, labels) in enumerate(turns):
            encoding = self.tokenizer.encode(text, add_special_tokens=False)
            ids, starts = encoding.ids, clause_starts(text)
            clauses = np.searchsorted(starts[1:], [at for at, _ in encoding.offsets], side="right")
            marks = _token_marks(encoding, labels, clauses)
            for start, end in split_windows(text, encoding):
                tokens = [self.opening, *ids[start:end], self.closing]
                yield _Window(number, tokens, first_clause + clauses[start:end], marks[start:end])
            first_clause += len(starts)


def _shuffled(
    items: list[tuple[Example, int, float]], rng: random.Random
) -> list[tuple[Example, int, float]]:
    return rng.sample(items, len(items))


def _pack(lengths: NDArray[np.int64]) -> tuple[int, list[int]]:
    """Lay windows side by side in rows, longest first, so that little of a batch is padding."""
    filled: list[int] = []
    places = [0] * len(lengths)
    for number in np.argsort(-lengths, kind="stable"):
        length = int(lengths[number])
        row = next((at for at, used in enumerate(filled) if used + length <= WINDOW), len(filled))
        if row == len(filled):
            filled.append(0)
        places[number] = row * WINDOW + filled[row]
        filled[row] += length
    return len(filled), places


def _token_marks(encoding: Encoding, labels: Labels, clauses: NDArray[np.int64]) -> NDArray[Any]:
    if labels.guess and labels.guess.clauses:
        return np.frombuffer(labels.guess.clauses, np.float16).reshape(-1, len(KINDS))[clauses]
    marks = np.full((len(encoding), len(KINDS)), _UNKNOWN, dtype=np.float32)
    for column, kind in enumerate(KINDS):
        if kind in labels.evidence:
            spans = labels.evidence[kind]
            marks[:, column] = [
                any(low < end and start < high for low, high in spans)
                for start, end in encoding.offsets
            ]
        elif labels.values.get(kind) == 0:
            marks[:, column] = 0
    return marks


def _targets(labels: Labels) -> dict[str, Any]:
    fine = np.full(len(FINE_EMOTIONS), _UNKNOWN)
    if labels.fine:
        # A set's labels say nothing of the other set's emotions.
        same_set = labels.fine[0].partition("/")[0] == _FINE_SOURCES
        fine = np.where(same_set, [name in labels.fine for name in FINE_EMOTIONS], _UNKNOWN)
    known = {"fine": fine, "fit": [not labels.misplaced]}
    if labels.guess:
        scores = np.frombuffer(labels.guess.scores, np.float16).copy()
        guessed = {name: scores[columns] for name, columns in GUESSED.items()}
        there, strong = guessed["levels"].reshape(-1, 2).T
        strong[there < _SHOWN] = _UNKNOWN
        return known | guessed

    levels = [labels.values.get(kind, _UNKNOWN) for kind in KINDS]
    risk = float(labels.values.get("risk", _UNKNOWN))
    return known | {
        "ratings": [labels.values.get(name, _UNKNOWN) for name in RATINGS],
        "levels": np.ravel([[1.0, at - 1.0] if at >= 1 else [at, _UNKNOWN] for at in levels]),
        "emotion": [name == labels.emotion for name in EMOTIONS],
        "risk": [risk, 1.0 if labels.crisis else 0.0 if risk == 0 else _UNKNOWN],
    }
