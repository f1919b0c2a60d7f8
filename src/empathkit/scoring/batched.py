"""Runs the encoder's float export on many windows a call, as a GPU needs.

In float, with the padding masked, a window's neighbours move its outputs only by rounding.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from empathkit.scoring.network import Floats, Network

_BATCH_WINDOWS = 128


class BatchedNetwork(Network):
    def _encode_all(
        self, windows: list[list[int]], spread: Callable[..., Any]
    ) -> Iterable[list[Floats]]:
        by_length = sorted(range(len(windows)), key=lambda at: len(windows[at]))
        encoded: dict[int, list[Floats]] = {}
        for first in range(0, len(windows), _BATCH_WINDOWS):
            batch = by_length[first : first + _BATCH_WINDOWS]
            encoded.update(zip(batch, self._encode([windows[at] for at in batch]), strict=True))
        return (encoded[at] for at in range(len(windows)))

    def _encode(self, windows: list[list[int]]) -> list[list[Floats]]:
        lengths = np.array([len(window) for window in windows])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros(is_token.shape, np.int64)
        tokens[is_token] = np.concatenate(windows)
        outputs = self._encoder.run(None, {"tokens": tokens, "mask": is_token.astype(np.float32)})
        return [
            [vector, memory, evidence[:length]]
            for vector, memory, evidence, length in zip(*outputs, lengths, strict=True)
        ]
