"""Runs Hawk's two ONNX graphs, with the methods that `Scorer` asks of `Network`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from empathkit.conversation import Article, Conversation
from empathkit.scoring.context import Context
from empathkit.scoring.hawk.inputs import Inputs, Text
from empathkit.scoring.model import ARTICLE, CONVERSATION
from empathkit.scoring.network import Floats, Reading, Recall, cores
from empathkit.scoring.readable import why_unread
from empathkit.scoring.runtime import open_session

_CHUNK_TURNS = 64  # each may bring its own article, whose states are megabytes
_Feed = dict[str, Any]


class _Turn(NamedTuple):
    text: Text
    article: Article | None
    note: str | None


class HawkNetwork:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.inputs = Inputs.load(folder)
        self._article = open_session(folder / ARTICLE, device=device)
        self._conversation = open_session(folder / CONVERSATION, device=device)

    def read(self, conversations: Sequence[Conversation]) -> Iterator[Reading]:
        """Every turn of the conversations, in order, a chunk at a time."""
        turns = (
            turn for each in conversations for turn in self._turns(each, range(len(each.turns)))
        )
        encoded: dict[Article | None, _Feed] = {}
        with ThreadPoolExecutor(cores()) as pool:
            for chunk in batched(turns, _CHUNK_TURNS, strict=False):
                wanted = {turn.article for turn in chunk}
                encoded = {article: encoded[article] for article in wanted & encoded.keys()}
                yield self._read_chunk(chunk, encoded, pool.map)

    def recall(self, context: Context) -> Recall:
        """Nothing is remembered: each turn's context is read anew."""
        return Recall(context, np.zeros(0, dtype=np.int8))

    def read_latest(self, conversation: Conversation, recall: Recall) -> Reading:
        latest = self._turns(conversation, [len(conversation.turns) - 1])
        return self._read_chunk(list(latest), {}, map)

    def _turns(self, conversation: Conversation, positions: Sequence[int]) -> Iterator[_Turn]:
        for at, text in zip(positions, self.inputs.turns(conversation, positions), strict=True):
            yield _Turn(text, conversation.article, why_unread(conversation.turns[at].text))

    def _read_chunk(
        self,
        turns: Sequence[_Turn],
        encoded: dict[Article | None, _Feed],
        spread: Callable[..., Iterable[Any]],
    ) -> Reading:
        """`encoded` holds the articles that have been read, and gains those that these need."""
        new = list({turn.article for turn in turns} - encoded.keys())
        encoded.update(zip(new, spread(self._encode_article, new), strict=True))

        def rate(turn: _Turn) -> Floats:
            return self._conversation.run(None, _feed(turn.text) | encoded[turn.article])[0]

        ratings = np.concatenate(list(spread(rate, turns)))
        return Reading.of_ratings([turn.note for turn in turns], ratings)

    def _encode_article(self, article: Article | None) -> _Feed:
        feed = _feed(self.inputs.article(article))
        return {"article": self._article.run(None, feed)[0], "article_parts": feed["parts"]}


def _feed(text: Text) -> _Feed:
    return {name: values[None] for name, values in text._asdict().items()}
