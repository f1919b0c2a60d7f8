"""What Hawk's two encoders read (the paper's section 5.2), in training and in scoring alike."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from empathkit.conversation import Article, Conversation
from empathkit.scoring.model import INPUTS, TOKENIZER

PADDING, OPENING, CONTEXT, BODY = range(4)  # the body is the scored turn, or the article
TURN_IDS, ARTICLE_IDS = ("c_id", "tid", "a_id", "s_id"), ("a_id",)
UNKNOWN_ID = 0


class Text(NamedTuple):
    """The opening token, a slot for each id, the text, and padding to the model's length."""

    tokens: NDArray[np.int64]
    parts: NDArray[np.int64]  # what each token is part of
    ids: NDArray[np.int64]  # what fills the slots


def id_tokens(conversation: Conversation, at: int) -> list[str]:
    turn, article = conversation.turns[at], conversation.article
    ids = conversation.conversation_id, turn.turn_id, article and article.article_id, turn.person
    return list(map(_id_token, TURN_IDS, ids, strict=True))


def _id_token(kind: str, name: str | None) -> str:
    return f"<{kind}:{name or ''}>"


class Inputs:
    """`ids` are the id tokens seen in training, and `articles` the training file's, in order."""

    def __init__(
        self, tokenizer: Tokenizer, *, length: int, ids: list[str], articles: list[str]
    ) -> None:
        self.length, self.ids, self.articles = length, ids, articles
        self._numbers = {token: number for number, token in enumerate(ids, UNKNOWN_ID + 1)}
        self._tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a typed "</s>" is text
        self._opening, self._closing = tokenizer.encode("").ids

    @classmethod
    def load(cls, folder: Path) -> Inputs:
        settings = json.loads((folder / INPUTS).read_bytes())
        return cls(Tokenizer.from_file(str(folder / TOKENIZER)), **settings)

    def save(self, folder: Path) -> None:
        settings = {"length": self.length, "ids": self.ids, "articles": self.articles}
        (folder / INPUTS).write_text(json.dumps(settings) + "\n", encoding="utf-8")
        self._tokenizer.save(str(folder / TOKENIZER), pretty=False)

    def turns(self, conversation: Conversation, positions: Iterable[int]) -> Iterator[Text]:
        """Each turn after those that it follows, cut from the left so that the turn is kept."""
        room = self.length - 1 - len(TURN_IDS)

        @lru_cache(maxsize=self.length)
        def tokens(at: int) -> list[int]:
            return [*self._encode(conversation.turns[at].text), self._closing][-room:]

        for at in positions:
            running, earlier = tokens(at), conversation.follows[at]
            while earlier is not None and len(running) < room:
                running, earlier = tokens(earlier) + running, conversation.follows[earlier]
            yield self._text(id_tokens(conversation, at), running[-room:], len(tokens(at)))

    def article(self, article: Article | None) -> Text:
        """Its start. With no article, the encoder reads an empty one."""
        name, text = article or (None, None)
        body = [*self._encode(text)[: self.length - 2 - len(ARTICLE_IDS)], self._closing]
        return self._text([_id_token(*ARTICLE_IDS, name)], body, len(body))

    def by_rank(self, articles: Mapping[str, Article]) -> dict[str, Article]:
        """As WASSA's 2023 test and 2024 dev files number them."""
        ranked = enumerate(self.articles, 1)
        return {str(rank): articles[name] for rank, name in ranked if name in articles}

    def _encode(self, text: str | None) -> list[int]:
        return self._tokenizer.encode(text or "", add_special_tokens=False).ids

    def _text(self, ids: list[str], running: list[int], body: int) -> Text:
        start = 1 + len(ids)
        end = start + len(running)
        tokens, parts = np.zeros((2, self.length), dtype=np.int64)
        tokens[0], tokens[start:end] = self._opening, running
        parts[:start], parts[start:end], parts[end - body : end] = OPENING, CONTEXT, BODY
        numbers = [self._numbers.get(token, UNKNOWN_ID) for token in ids]
        return Text(tokens, parts, np.array(numbers, dtype=np.int64))
