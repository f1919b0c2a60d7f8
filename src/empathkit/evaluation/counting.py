"""Which turns of one side of a comparison count, and which prompt they answer."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from unicodedata import normalize

from empathkit.conversation import ABSENT, DELETED, Conversation
from empathkit.errors import EmpathkitError

_ASSISTANTS = frozenset({"assistant", "gpt", "chatgpt", "model", "bot", "chatbot", "ai"})
_USERS = frozenset({"user", "human"})
_GREETING_WORDS = 2
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Counting:
    speaker: str | None = None
    assistant: bool = False
    replies_only: bool = True
    mixes_speakers: bool = False

    @classmethod
    def of(
        cls, name: str, conversations: Iterable[Conversation], *, speaker: str | None, is_log: bool
    ) -> Counting:
        """The named speaker; else the assistant, where there is one; else everyone."""
        spoke: Counter[str | None] = Counter()
        replied: set[str | None] = set()
        for conversation in conversations:
            for turn, answered in zip(conversation.turns, conversation.answers, strict=True):
                spoke[turn.person] += 1
                if answered is not None:
                    replied.add(turn.person)
        names = [each for each, _ in spoke.most_common() if each is not None]
        if speaker is not None:
            found = _find_speaker(name, speaker, names)
            return cls(found, replies_only=found in replied)
        roles = {each.casefold() for each in names}
        if is_log or "assistant" in roles or (roles & _ASSISTANTS and roles & _USERS):
            return cls(assistant=True)
        return cls(replies_only=bool(replied), mixes_speakers=len(replied) > 1)

    def positions(self, conversation: Conversation) -> list[int]:
        chosen = _assistants(conversation) if self.assistant else {self.speaker}
        everyone = self.speaker is None and not self.assistant
        return [
            at
            for at, turn in enumerate(conversation.turns)
            if (everyone or turn.person in chosen)
            and (conversation.answers[at] is not None or not self.replies_only)
        ]

    def __str__(self) -> str:
        whose = f'"{self.speaker}"' if self.speaker else "everyone"
        kind = "replies" if self.replies_only else "turns"
        return f"the {kind} of {'the assistant' if self.assistant else whose}"


def prompt_of(conversation: Conversation, positions: Iterable[int]) -> str:
    """What the first of these turns answers, and after a mere greeting, what the next one does."""
    words: list[str] = []
    for answered in dict.fromkeys(conversation.answers[at] for at in positions):
        if answered is None or answered == ABSENT:
            continue
        text = conversation.turns[answered].text or ""
        said = [] if text.strip() in DELETED else normalize("NFKC", text).casefold().split()
        words += said
        if len(said) > _GREETING_WORDS or not said:
            break
    return " ".join(words)


def fingerprint(prompt: str) -> bytes | None:
    """Stands for a prompt, so that the prompts need not all be held."""
    return blake2b(prompt.encode(), digest_size=16).digest() if prompt else None


def _assistants(conversation: Conversation) -> set[str | None]:
    """A message's `name` hides its role, so failing that, it is whoever is not the user."""
    speakers = {turn.person for turn in conversation.turns}

    def named(roles: frozenset[str]) -> set[str | None]:
        return {each for each in speakers if each and each.casefold() in roles}

    return named(_ASSISTANTS) or speakers - (named(_USERS) or {conversation.turns[0].person})


def _find_speaker(source: str, wanted: str, names: list[str]) -> str:
    wanted = normalize("NFC", wanted.strip())
    alike = [each for each in names if each.casefold() == wanted.casefold()]
    if wanted in alike or len(alike) == 1:
        return wanted if wanted in alike else alike[0]
    shown = ", ".join(f'"{each[:40]}"' for each in (alike or names)[:_NAMES_SHOWN])
    more = " and others" if len(alike or names) > _NAMES_SHOWN else ""
    has = f"It has {shown}{more}" if names else "It names no speakers"
    raise EmpathkitError(
        f'{source}: no speaker is called "{wanted[:100]}". {has}. Give --speaker a name that is '
        "on both sides, or leave it out."
    )
