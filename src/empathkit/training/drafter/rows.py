"""Replies in rows behind the context that they share, and rows in steps."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from empathkit.drafting.branches import CONTEXT, positions, visible
from empathkit.networks.sdmped.decoder import Packed
from empathkit.networks.sdmped.textcnn import UNLABELLED

PROMPT = -1  # in place of a token, where a soft prompt goes
_PADDING = -1  # the owner of tokens that no reply may see
_MOST_SHARING = 6  # replies behind one copy of a context
_BUCKET_TOKENS = 24


class Branch(NamedTuple):
    given: list[int]  # never empty: the first taught token is predicted from its last
    taught: list[int]


class Row(NamedTuple):
    context: list[int]
    branches: list[Branch]

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.context), sum(len(given) + len(taught) for given, taught in self.branches)


def sharing[T](replies: Iterable[T], context: Callable[[T], str]) -> list[list[T]]:
    groups = defaultdict(list)
    for reply in replies:
        groups[context(reply)].append(reply)
    return [
        group[at : at + _MOST_SHARING]
        for group in groups.values()
        for at in range(0, len(group), _MOST_SHARING)
    ]


def plan[T](
    rows: Sequence[T],
    *,
    lengths: Callable[[T], tuple[int, int]],
    size: Callable[[T], int],
    room: int,
    passes: float,
    seed: int,
) -> list[list[T]]:
    """Each step's rows, whose sizes add up to about `room`.

    Rows with contexts and replies of like `lengths` go together, so that little is padding.
    """
    rng = random.Random(seed)

    def shape(row: T) -> tuple[int, float]:
        context, replies = lengths(row)
        return replies // _BUCKET_TOKENS, context + rng.uniform(0, _BUCKET_TOKENS)

    def one_pass() -> list[list[T]]:
        steps: list[list[T]] = []
        filled = room
        for row in sorted(rows, key=shape):
            if filled + size(row) / 2 > room:
                steps.append([])
                filled = 0
            steps[-1].append(row)
            filled += size(row)
        return rng.sample(steps, len(steps))

    steps = [step for _ in range(ceil(passes)) for step in one_pass()]
    return steps[: ceil(len(steps) * passes / ceil(passes))]


def pack(rows: Sequence[Row], filler: int) -> Packed:
    def per_token(values: Callable[[int, Branch], list[int]], padding: int) -> torch.Tensor:
        branches = (enumerate(row.branches, 1) for row in rows)
        return padded([[v for each in row for v in values(*each)] for row in branches], padding)

    tokens = per_token(lambda _, each: each.given + each.taught, filler)
    owners = per_token(lambda owner, each: [owner] * len(each.given + each.taught), _PADDING)
    targets = per_token(lambda _, each: [UNLABELLED] * len(each.given) + each.taught, UNLABELLED)
    context = padded([[CONTEXT] * len(row.context) for row in rows], _PADDING)
    seen = np.stack([visible(row, owners.shape[1]) for row in np.hstack([context, owners])])
    return Packed(
        context=padded([row.context for row in rows], filler),
        replies=tokens.clamp(min=0),
        owners=owners,
        is_prompt=tokens == PROMPT,
        visible=torch.tensor(seen),
        # Long padding would count past the last position that a model has.
        positions=torch.tensor(positions(seen)) * (owners != _PADDING),
        next_tokens=targets.roll(-1, 1),
    )


def padded(rows: Sequence[list[int]], padding: int) -> torch.Tensor:
    tensors = [torch.tensor(row, dtype=torch.int64) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=padding)
