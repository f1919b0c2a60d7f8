"""Labelled conversations, as every data set is read for the scorer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from empathkit.conversation import Conversation, Turn
from empathkit.scoring.measures import KINDS, RATINGS

Split = Literal["train", "tune", "test"]
Span = tuple[int, int]


class Guess(NamedTuple):
    """A teacher's view of a turn. It is kept as float16 bytes, since there are so many."""

    scores: bytes  # the columns of `GUESSED`
    clauses: bytes = b""  # each clause's mark for every kind of evidence


# The targets that a guess holds, with their columns.
GUESSED = {
    "ratings": slice(0, 3),
    "levels": slice(3, 9),
    "emotion": slice(9, 19),
    "risk": slice(19, 21),
}


@dataclass
class Labels:
    """What is known of one turn. Anything left out teaches nothing."""

    # Ratings, levels and risk, by name. A fractional level or risk is a soft label.
    values: dict[str, float] = field(default_factory=dict)
    emotion: str | None = None
    fine: tuple[str, ...] = ()
    evidence: dict[str, list[Span]] = field(default_factory=dict)
    # The turn as a whole reads like a crisis, though no one passage of it need state danger.
    crisis: bool = False
    misplaced: bool = False  # it was written for another post than the one that it stands under
    guess: Guess | None = None  # takes the place of the values, the emotion and the evidence

    @property
    def measures(self) -> list[str]:
        if self.guess:
            return [*RATINGS, *KINDS, "emotion", "evidence", "risk"]
        others = {"emotion": self.emotion, "evidence": self.evidence}
        return [*self.values, *(name for name, known in others.items() if known)]


@dataclass
class Example:
    conversation: Conversation
    labels: list[Labels]  # parallel to the conversation's turns

    @property
    def texts(self) -> list[str]:
        return [turn.text or "" for turn in self.conversation.turns]


def dialogue(turns: Sequence[tuple[str, str, Labels]], name: str = "") -> Example:
    """From (speaker, text, labels) in the order spoken."""
    spoken = [Turn(str(at), text, speaker) for at, (speaker, text, _) in enumerate(turns)]
    return Example(Conversation.link(name, spoken), [labels for _, _, labels in turns])


def single(text: str, labels: Labels) -> Example:
    return dialogue([("writer", text, labels)])


def thread(
    post: str, replies: Sequence[tuple[str, Labels]], post_labels: Labels | None = None
) -> Example:
    """A post, and replies that each answer it."""
    turns = [Turn("post", post, "poster")]
    turns += [Turn(str(at), text, str(at), "post") for at, (text, _) in enumerate(replies)]
    labels = [post_labels or Labels(), *(labels for _, labels in replies)]
    return Example(Conversation.link("", turns), labels)


def split_of(key: str, *, tune: float = 0.1, test: float = 0.0) -> Split:
    """By a hash, so that a row keeps its split whatever else the file holds."""
    place = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "big") / 2**32
    return "test" if place < test else "tune" if place < test + tune else "train"
