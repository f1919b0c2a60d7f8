"""Turns, the links between them, and the paper's rounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# What forums write in place of an account or a message that is gone.
DELETED = frozenset({"[deleted]", "[removed]"})


@dataclass(slots=True)
class Turn:
    turn_id: str
    text: str | None
    speaker: str | None = None
    reply_to: str | None = None
    timestamp: str | None = None

    @property
    def person(self) -> str | None:
        """The speaker, where that is one known person."""
        return None if self.speaker in DELETED else self.speaker


class Article(NamedTuple):
    """What a conversation is about."""

    article_id: str
    text: str


# Stands for a parent that the input names but does not hold.
ABSENT = -1
# How databases write "no parent", unless a turn has that id.
_NO_PARENT = ("0", "-1")


@dataclass(frozen=True, slots=True)
class Conversation:
    """Turns in reading order. The other lists run parallel to them and hold their positions."""

    conversation_id: str
    turns: list[Turn]
    given_at: list[int]  # where each turn stood in the sequence given to `link`
    follows: list[int | None]  # the parent, else the turn before: the chain of context
    answers: list[int | None]  # the turn answered; ABSENT if it is missing, None if there is none
    rounds: list[int]
    article: Article | None = field(default=None, repr=False)

    @classmethod
    def link(cls, conversation_id: str, turns: Sequence[Turn]) -> Conversation:
        """Resolve reply links, moving a reply down only as far as needed to follow its parent."""
        parents = _parents(turns)
        order = _parents_first(parents)
        position = [0] * len(order)
        for at, index in enumerate(order):
            position[index] = at
        linker = Linker(conversation_id)
        for index in order:
            link = p if (p := parents[index]) is None or p == ABSENT else position[p]
            linker.append(turns[index], link, index)
        return linker.conversation


class Linker:
    """Grows a conversation by a turn, at a cost that does not depend on its length."""

    def __init__(self, conversation_id: str) -> None:
        self.conversation = Conversation(conversation_id, [], [], [], [], [])
        self._someone_else: int | None = None
        self._round = 1
        self._spoken: set[str] = set()

    def append(self, turn: Turn, link: int | None, given_at: int) -> None:
        """`link` is the position of the turn's parent, ABSENT or None."""
        conversation = self.conversation
        at = len(conversation.turns)
        follows = None if link == ABSENT or at == 0 else at - 1 if link is None else link
        conversation.follows.append(follows)
        conversation.answers.append(self._answered(turn, link))
        conversation.rounds.append(self._round_of(turn.person))
        conversation.given_at.append(given_at)
        conversation.turns.append(turn)

    def _answered(self, turn: Turn, link: int | None) -> int | None:
        turns = self.conversation.turns
        if turns and not same_person(turn, turns[-1]):
            self._someone_else = len(turns) - 1
        if link is None:
            return self._someone_else
        if link != ABSENT and same_person(turn, turns[link]):
            # Adding to one's own message goes on answering whoever that message answered.
            return self.conversation.answers[link]
        return link

    def _round_of(self, person: str | None) -> int:
        """A round ends when someone who has spoken in it speaks again."""
        if person in self._spoken:
            self._round += 1
            self._spoken.clear()
        if person is not None:
            self._spoken.add(person)
        return self._round


def same_person(one: Turn, other: Turn) -> bool:
    return one.person is not None and one.person == other.person


def parent_of(turn: Turn, holders: Mapping[str, int]) -> int | None:
    """`holders` gives the position that each id stands for."""
    wanted = turn.reply_to
    return None if wanted is None else holders.get(wanted, None if wanted in _NO_PARENT else ABSENT)


def _parents(turns: Sequence[Turn]) -> list[int | None]:
    """Each turn's parent. A loop is cut at its earliest turn."""
    # Where an id repeats, a reply means the latest turn before it that had it, or else the first.
    holder = {turns[index].turn_id: index for index in reversed(range(len(turns)))}
    parents: list[int | None] = []
    for index, turn in enumerate(turns):
        parents.append(parent_of(turn, holder))
        holder[turn.turn_id] = index

    reached_from = [-1] * len(turns)
    for start in range(len(turns)):
        path = []
        step: int | None = start
        while step is not None and step != ABSENT and reached_from[step] < 0:
            reached_from[step] = start
            path.append(step)
            step = parents[step]
        if step is not None and step != ABSENT and path and reached_from[step] == start:
            parents[min(path[path.index(step) :])] = None
    return parents


def _parents_first(parents: list[int | None]) -> list[int]:
    order: list[int] = []
    placed = [False] * len(parents)
    waiting: dict[int, list[int]] = {}
    for index, parent in enumerate(parents):
        if parent is not None and parent != ABSENT and not placed[parent]:
            waiting.setdefault(parent, []).append(index)
            continue
        ready = [index]
        while ready:
            turn = ready.pop()
            placed[turn] = True
            order.append(turn)
            ready.extend(reversed(waiting.pop(turn, [])))
    return order
