"""Runs a model's two ONNX graphs over conversations, and gives their raw outputs.

Padding would change the order of sums, and int8 magnifies that rounding. So only windows of one
length share a call, and a turn's neighbours cannot move its score. Each core has one thread.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import batched, chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from tokenizers import Encoding, Tokenizer

from empathkit.conversation import Conversation
from empathkit.scoring.context import Context
from empathkit.scoring.measures import EMOTIONS, FINE_EMOTIONS, KINDS
from empathkit.scoring.model import ENCODER, HEADS, TOKENIZER
from empathkit.scoring.readable import why_unread
from empathkit.scoring.runtime import open_session
from empathkit.scoring.windows import split_windows

Floats = NDArray[np.float32]

# A chunk ends at whichever comes first. Memory then stays flat however long a conversation is.
_CHUNK_TURNS = 512
_CHUNK_CHARACTERS = 200_000
_MOST_WORKERS = 16
THREADS_VARIABLE = "EMPATHKIT_WORKER_CORES"  # a cluster's worker has only its share of a node
_CALL_TOKENS = 256  # more gain nothing, and leave a core idle at a chunk's end
_STEPS = np.float32(127)  # what is remembered of a turn lies within ±1, and is kept in bytes


@dataclass(frozen=True)
class Reading:
    """The raw outputs for a run of consecutive turns. An unread turn's mean nothing."""

    notes: list[str | None]
    ratings: Floats
    levels: Floats  # turns x kinds x (is there, is strong)
    emotions: Floats  # logits
    fine: Floats  # logits
    risk: Floats  # turns x (danger is stated, it reads like a crisis)
    encodings: list[Encoding]
    windows: list[list[tuple[int, int, Floats]]]  # per turn: token range and evidence

    @classmethod
    def of_ratings(cls, notes: list[str | None], ratings: Floats) -> Reading:
        """From a network that gives nothing else, so that its other scores are left empty."""
        shapes = (len(KINDS), 2), (len(EMOTIONS),), (len(FINE_EMOTIONS),), (2,)
        levels, emotions, fine, risk = (np.zeros((len(notes), *s), np.float32) for s in shapes)
        return cls(notes, ratings, levels, emotions, fine, risk, [], [])


@dataclass
class Recall:
    """What is remembered of the turns read so far. The spare last row stands for "no turn"."""

    context: Context
    memory: NDArray[np.int8]


class Network:
    def __init__(self, folder: Path, encoder: InferenceSession | None = None) -> None:
        self._encoder = encoder or open_session(folder / ENCODER)
        self._heads = open_session(folder / HEADS)
        self._memory_width = self._heads.get_inputs()[1].shape[1]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text
        self._opening, self._closing = self._tokenizer.encode("").ids

    def read(self, conversations: Sequence[Conversation]) -> Iterator[Reading]:
        """Every turn of the conversations, in order, a chunk at a time."""
        texts = [turn.text for conversation in conversations for turn in conversation.turns]
        recall = self.recall(Context.of(conversations))
        with ThreadPoolExecutor(cores()) as pool:
            for start, end in _chunks(texts):
                yield self._read_chunk(texts[start:end], start, recall, pool.map)

    def recall(self, context: Context) -> Recall:
        return Recall(context, np.zeros((len(context.follows), self._memory_width), dtype=np.int8))

    def read_latest(self, conversation: Conversation, recall: Recall) -> Reading:
        """Its last turn alone, on this thread. `recall` has been through the turns before it."""
        at = len(conversation.turns) - 1
        if at + 1 >= (rows := len(recall.memory)):
            recall.context.widen(rows)
            recall.memory = np.pad(recall.memory, ((0, rows), (0, 0)))
        recall.context.note(conversation, at)
        return self._read_chunk([conversation.turns[at].text], at, recall, map)

    def _read_chunk(
        self, given: list[str | None], first: int, recall: Recall, spread: Callable[..., Any]
    ) -> Reading:
        context, memory = recall.context, recall.memory
        notes = [why_unread(text) for text in given]
        texts = ["" if note else text or "" for text, note in zip(given, notes, strict=True)]
        encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        ranges = list(map(split_windows, texts, encodings, strict=True))
        tokens = [
            [self._opening, *ids[start:end], self._closing]
            for ids, spans in zip((each.ids for each in encodings), ranges, strict=True)
            for start, end in spans
        ]
        vectors, memories, evidence = zip(*self._encode_all(tokens, spread), strict=True)

        counts = np.array([len(spans) for spans in ranges])
        starts = counts.cumsum() - counts
        lengths = np.array([len(window) for window in tokens], dtype=np.float32)[:, None]

        def mean(values: Floats) -> NDArray[Any]:
            return np.add.reduceat(values * lengths, starts) / np.add.reduceat(lengths, starts)

        was_read = np.array([note is None for note in notes])[:, None]
        memory[first : first + len(texts)] = np.rint(mean(np.stack(memories)) * was_read * _STEPS)
        owners = first + np.repeat(np.arange(len(texts)), counts)
        history, roles = context.history(owners)
        ratings, levels, emotions, fine, risk = self._heads.run(
            None,
            {
                "vector": np.stack(vectors),
                "addressee": memory[context.answers[owners]] / _STEPS,
                "history": memory[history] / _STEPS,
                "roles": roles,
            },
        )
        marks = iter(evidence)
        return Reading(
            notes=notes,
            ratings=mean(ratings),
            # Warmth or danger anywhere in a turn counts, however much else it says.
            levels=_sigmoid(np.maximum.reduceat(levels, starts)),
            risk=_sigmoid(np.c_[np.maximum.reduceat(risk[:, 0], starts), mean(risk)[:, 1]]),
            emotions=mean(emotions),
            fine=mean(fine),
            encodings=encodings,
            windows=[[(start, end, next(marks)[1:-1]) for start, end in spans] for spans in ranges],
        )

    def _encode_all(
        self, windows: list[list[int]], spread: Callable[..., Any]
    ) -> Iterable[list[Floats]]:
        order = sorted(range(len(windows)), key=lambda at: -len(windows[at]))
        calls = self._calls(windows[at] for at in order)
        encoded = dict(zip(order, chain.from_iterable(spread(self._encode, calls)), strict=True))
        return (encoded[at] for at in range(len(windows)))

    def _calls(self, longest_first: Iterable[list[int]]) -> Iterator[Sequence[list[int]]]:
        for length, alike in groupby(longest_first, len):
            yield from batched(alike, _CALL_TOKENS // length, strict=False)

    def _encode(self, windows: Sequence[list[int]]) -> list[list[Floats]]:
        lengths = np.array([len(window) for window in windows])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros(is_token.shape, np.int64)
        tokens[is_token] = np.concatenate(windows)
        outputs = self._encoder.run(None, {"tokens": tokens, "mask": is_token.astype(np.float32)})
        return [
            [vector, memory, evidence[:length]]
            for vector, memory, evidence, length in zip(*outputs, lengths, strict=True)
        ]


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def cores() -> int:
    return int(os.environ.get(THREADS_VARIABLE) or min(usable_cores(), _MOST_WORKERS))


def _chunks(texts: list[str | None]) -> Iterator[tuple[int, int]]:
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text or "")
        if end - start == _CHUNK_TURNS or characters >= _CHUNK_CHARACTERS or end == len(texts):
            yield start, end
            start, characters = end, 0


def _sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2
