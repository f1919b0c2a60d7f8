"""Lines up the systems' drafts by what they answer, and draws the dialogues to rate."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from empathkit.evaluation.rating.study import Dialogue, Reply, Said

MOST_TURNS = 30  # of context

Ids = tuple[str | None, str | None]  # the conversation's, and that of the turn answered


class Draft(NamedTuple):
    system: str
    ids: Ids
    context: list[Said]  # empty if its row does not have the turn answered
    text: str | None  # None is a refusal
    rank: int


class Prompt(NamedTuple):
    """Unrelated inputs can share ids, so the words answered have to agree as well."""

    ids: Ids
    words: str | None  # None where they are not known

    @classmethod
    def of(cls, ids: Ids, context: Sequence[Said]) -> Prompt:
        return cls(ids, _spaced(context[-1].text) if context else None)


@dataclass(frozen=True)
class Lineup:
    systems: list[str]
    contexts: dict[Prompt, list[Said]]
    answers: dict[Prompt, dict[str, str | None]]  # each system's best draft, or None if it refused

    @classmethod
    def of(cls, drafts: Sequence[Draft], originals: Mapping[Prompt, list[Said]]) -> Lineup:
        contexts: dict[Prompt, list[Said]] = {}
        for draft in sorted(drafts, key=lambda each: (len(each.context), each.system)):
            if draft.context:  # the fullest comes last, and stays
                contexts[Prompt.of(draft.ids, draft.context)] = draft.context
        for prompt, context in originals.items():
            contexts[prompt] = max(context, contexts.get(prompt, []), key=len)
        by_ids = defaultdict(list)
        for prompt in contexts:
            by_ids[prompt.ids].append(prompt)

        answers: dict[Prompt, dict[str, str | None]] = defaultdict(dict)
        for draft in sorted(drafts, key=lambda each: (each.text is None, each.rank)):
            prompt = Prompt.of(draft.ids, draft.context)
            if not draft.context and len(by_ids[draft.ids]) == 1:
                [prompt] = by_ids[draft.ids]
            answers[prompt].setdefault(draft.system, draft.text)
        return cls(list(dict.fromkeys(each.system for each in drafts)), contexts, dict(answers))

    def comparable(self) -> list[Prompt]:
        return [
            prompt
            for prompt, texts in self.answers.items()
            if prompt in self.contexts and all(map(texts.get, self.systems))
        ]

    def gaps(self) -> list[str]:
        """Why the other dialogues cannot be compared."""
        counts = {
            "the turn answered is not known": sum(p not in self.contexts for p in self.answers)
        }
        for system in self.systems:
            texts = [each[system] for each in self.answers.values() if system in each]
            counts[f"{system} refused"] = texts.count(None)
            counts[f"{system} has no row"] = len(self.answers) - len(texts)
        return [f"{reason}: {count:,}" for reason, count in counts.items() if count]

    def draw(self, count: int, seed: int) -> list[Prompt]:
        """By hash, so that neither the rows' order nor Python's version has a say."""
        return sorted(self.comparable(), key=lambda prompt: _digest([seed, prompt]))[:count]

    def dialogue(self, prompt: Prompt) -> Dialogue:
        writers = defaultdict(list)
        for system, text in sorted(self.answers[prompt].items()):
            writers[text or ""].append(system)
        return Dialogue(
            conversation_id=prompt.ids[0],
            reply_to=prompt.ids[1],
            context=self.contexts[prompt],
            replies=[Reply(text=text, systems=systems) for text, systems in writers.items()],
        )


def fingerprint(drafts: Iterable[Draft]) -> str:
    """The same for the same drafts in any order and any file format."""
    rows = (
        [each.system, Prompt.of(each.ids, each.context), _spaced(each.text or ""), each.rank]
        for each in drafts
    )
    return _digest(sorted(map(_digest, rows)))


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
