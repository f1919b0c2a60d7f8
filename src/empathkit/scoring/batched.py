"""Runs the encoder's float export on many windows a call, as a GPU needs.

In float, with the padding masked, a window's neighbours move its outputs only by rounding.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from empathkit.scoring.network import Network

_BATCH_WINDOWS = 128


class BatchedNetwork(Network):
    def _calls(self, longest_first: Iterable[list[int]]) -> Iterator[Sequence[list[int]]]:
        return batched(longest_first, _BATCH_WINDOWS, strict=False)
