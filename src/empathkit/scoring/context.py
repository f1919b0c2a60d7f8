"""Which earlier turns the context model reads for a turn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from empathkit.conversation import ABSENT, Conversation

HISTORY = 8
NOBODY, SAME_SPEAKER, OTHER_SPEAKER = ROLES = range(3)


class Context:
    """The links of several conversations laid end to end, as arrays over all their turns.

    Position -1 means no turn. Each array has one spare element at its end for -1 to land on.
    """

    def __init__(self, room: int) -> None:
        self.follows, self.answers, self.persons = np.full((3, room + 1), -1, dtype=np.int64)
        self._numbers: dict[str, int] = {}

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Context:
        context = cls(sum(len(conversation.turns) for conversation in conversations))
        first = 0
        for conversation in conversations:
            for at in range(len(conversation.turns)):
                context.note(conversation, at, first)
            first += len(conversation.turns)
        return context

    def note(self, conversation: Conversation, at: int, first: int = 0) -> None:
        """Take in one turn of a conversation that starts at position `first`."""
        if (earlier := conversation.follows[at]) is not None:
            self.follows[first + at] = first + earlier
        if (answered := conversation.answers[at]) is not None and answered != ABSENT:
            self.answers[first + at] = first + answered
        if (person := conversation.turns[at].person) is not None:
            self.persons[first + at] = self._numbers.setdefault(person, len(self._numbers))

    def widen(self, more: int) -> None:
        self.follows, self.answers, self.persons = np.pad(
            [self.follows, self.answers, self.persons], ((0, 0), (0, more)), constant_values=-1
        )

    def history(self, turns: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The turns that each of these follows, nearest first, and who spoke them."""
        chain = [self.follows[turns]]
        while len(chain) < HISTORY:
            chain.append(self.follows[chain[-1]])
        history = np.stack(chain, axis=1)
        speaker = self.persons[turns][:, None]
        same = (self.persons[history] == speaker) & (speaker >= 0)
        return history, np.where(history < 0, NOBODY, np.where(same, SAME_SPEAKER, OTHER_SPEAKER))
