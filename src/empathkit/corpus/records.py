"""What a corpus holds."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

Subset = Literal["single", "multi"]
Split = Literal["train", "validation", "test"]
Part = tuple[Subset, Split]
PARTS: list[Part] = [(subset, split) for subset in get_args(Subset) for split in get_args(Split)]

FEWEST_SPEAKERS = 4
FEWEST_WORDS, MOST_WORDS = 3, 100
DEGREES = ("weak", "moderate", "strong")


@dataclass(frozen=True, slots=True)
class LabelledTurn:
    turn_id: str
    reply_to: str | None
    speaker: str | None
    round: int
    text: str
    emoji: list[str]
    trimmed: bool
    emotion: str | None
    fine_emotion: str
    empathy_degree: int | None
    reaction_level: int | None
    interpretation_level: int | None
    exploration_level: int | None
    support: float | None


@dataclass(frozen=True, slots=True)
class LabelledThread:
    conversation_id: str
    turns: list[LabelledTurn]

    @property
    def speakers(self) -> int:
        return len({turn.speaker for turn in self.turns} - {None})

    @property
    def rounds(self) -> int:
        return self.turns[-1].round

    def subsets(self) -> dict[Subset, LabelledThread]:
        """What each set takes of it. A thread with enough speakers is in at least one."""
        first = replace(self, turns=[turn for turn in self.turns if turn.round == 1])
        taken: dict[Subset, LabelledThread] = {}
        if first.speakers >= FEWEST_SPEAKERS:
            taken["single"] = first
        if self.rounds > 1:
            taken["multi"] = self
        return taken
