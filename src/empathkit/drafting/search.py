"""A beam search for the next sentence of several replies at once.

A small model's mistakes are mostly in its long and unlikely sentences, so a sentence is judged by
its whole probability, with nothing given back for length.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from empathkit.drafting.language_model import Reading
from empathkit.scoring.network import Floats

WIDTH = 2
_TRIED = 4  # next tokens, so that a bonus can turn a branch from its likeliest ones
MOST_SENTENCE_TOKENS = 28
# Three words or more, so that "Oh no!" goes on. A stop after a digit may be a decimal point.
_WHOLE_SENTENCE = re.compile(
    r"\S+ \S+ .*((?<!\d)(?<!\b(Dr|Mr|Ms|Ph))(?<!\bMrs)(?<!\.[A-Z])\.|[!?])[\"”]?"
)


class Branch(NamedTuple):
    """A reply so far. The model has read all but its last token."""

    places: tuple[int, ...] = ()  # of the tokens that it has read
    last: int = 0
    sentence: tuple[int, ...] = ()  # the tokens of its latest sentence
    text: str = ""  # that sentence
    chance: float = 0.0  # that sentence's log-probability


# What a sentence, whole or begun, gains or loses beyond its log-probability.
Bonus = Callable[[str], float]


def log_chances(logits: Floats) -> Floats:
    logits = logits - logits.max(axis=-1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


def advance(reading: Reading, branches: Sequence[Branch]) -> tuple[list[Branch], Floats]:
    """Reads each one's last token, and gives the log-probabilities of the next."""
    first = reading.length
    logits = reading.extend([each.last for each in branches], [each.places for each in branches])
    read = [each._replace(places=(*each.places, first + at)) for at, each in enumerate(branches)]
    return read, log_chances(logits)


def grown(reading: Reading, branch: Branch, token: int, chances: Floats) -> Branch:
    sentence = (*branch.sentence, token)
    text = reading.model.tokenizer.decode(sentence).strip()
    return Branch(branch.places, token, sentence, text, branch.chance + float(chances[token]))


def finish_sentences(
    reading: Reading, begun: Sequence[Branch], bonus: Bonus
) -> list[Branch | None]:
    """The best whole sentence that each beginning leads to, if it leads to any."""

    def merit(branch: Branch | None) -> float:
        return -np.inf if branch is None else branch.chance + bonus(branch.text)

    best: list[Branch | None] = [None] * len(begun)
    going = list(enumerate(begun))
    for _ in range(MOST_SENTENCE_TOKENS):
        if not going:
            break
        read, chances = advance(reading, [branch for _, branch in going])
        chances[:, reading.model.end] = -np.inf
        likeliest = np.argpartition(chances, -_TRIED)[:, -_TRIED:].tolist()
        unfinished: list[list[Branch]] = [[] for _ in begun]
        for (beam, _), branch, tokens, row in zip(going, read, likeliest, chances, strict=True):
            for longer in (grown(reading, branch, token, row) for token in tokens):
                if not _WHOLE_SENTENCE.fullmatch(longer.text):
                    unfinished[beam].append(longer)
                elif merit(longer) > merit(best[beam]):
                    best[beam] = longer
        going = [
            (beam, branch)
            for beam, branches in enumerate(unfinished)
            for branch in sorted(branches, key=merit, reverse=True)[:WIDTH]
            if merit(branch) > merit(best[beam])
        ]
    return best
