"""The paper's generator: a frozen language model, steered by SDMPED's soft prompt.

Each sentence's first word is sampled, and a search finds the rest. Of the many that are tried, the
likeliest go on to their next sentence.
"""

from functools import partial

import numpy as np

from empathkit.drafting.context import context_text
from empathkit.drafting.findings import GraphReader
from empathkit.drafting.generator import Candidate
from empathkit.drafting.language_model import LanguageModel, Reading
from empathkit.drafting.merit import opening_bonus, opening_merit, sequel_bonus, sequel_merit
from empathkit.drafting.safety import content_words, fault_in
from empathkit.drafting.scene import Scene
from empathkit.drafting.search import (
    MOST_SENTENCE_TOKENS,
    WIDTH,
    Branch,
    advance,
    finish_sentences,
    grown,
    log_chances,
)
from empathkit.scoring.network import Floats
from empathkit.scoring.sensibility import Level

_MOST_CONTEXT_TOKENS = 640
_OPENINGS, _KEPT, _SEQUELS = 8, 4, 2  # sentences tried first; those kept; tried next for each
_TEMPERATURE = 0.5
_ROOM = (MOST_SENTENCE_TOKENS + 1) * WIDTH * (_OPENINGS + _KEPT * _SEQUELS)


class TunedGenerator:
    def __init__(self, graph: GraphReader, model: LanguageModel) -> None:
        self.graph, self.model = graph, model

    def write(self, scene: Scene, level: Level, seed: int) -> list[Candidate]:
        model, rng = self.model, np.random.default_rng(seed)
        context = model.tokenizer.encode(context_text(scene), add_special_tokens=False).ids
        start = np.vstack(
            [model.vectors(context[-_MOST_CONTEXT_TOKENS:]), self.graph.read(scene).prompt]
        )
        reading = Reading(model, start, room=_ROOM)
        post = content_words(scene.turns[scene.addressed].text)
        openings = _openings(reading, post, rng)
        replies = _with_sequels(reading, openings, rng) if openings else []
        return [
            Candidate(
                " ".join(each.text for each in (opening, *sequels)),
                opening_merit(post, opening.text, opening.chance) + sum(map(_merit, sequels)),
            )
            for opening, *sequels in replies
        ]


def _openings(reading: Reading, post: set[str], rng: np.random.Generator) -> list[Branch]:
    begun = _beginnings(reading, Branch(), log_chances(reading.first_logits), _OPENINGS, rng)
    found = _safe(finish_sentences(reading, begun, partial(opening_bonus, post)))
    return sorted(found, key=lambda each: -opening_merit(post, each.text, each.chance))[:_KEPT]


def _with_sequels(
    reading: Reading, openings: list[Branch], rng: np.random.Generator
) -> list[list[Branch]]:
    """The first opening chooses first, and each avoids the sentences that are taken."""
    read, chances = advance(reading, openings)
    going = [at for at, row in enumerate(chances) if row.argmax() != reading.model.end]
    begun = [
        each
        for at in going
        for each in _beginnings(reading, Branch(read[at].places), chances[at], _SEQUELS, rng)
    ]
    found = finish_sentences(reading, begun, sequel_bonus)
    replies, taken = [[opening] for opening in openings], set()
    for number, at in enumerate(going):
        own = _safe(found[number * _SEQUELS : (number + 1) * _SEQUELS])
        if fresh := [each for each in own if each.text not in taken] or own:
            replies[at].append(max(fresh, key=_merit))
            taken.add(replies[at][-1].text)
    return replies


def _merit(sequel: Branch) -> float:
    return sequel_merit(sequel.text, sequel.chance)


def _beginnings(
    reading: Reading, branch: Branch, chances: Floats, count: int, rng: np.random.Generator
) -> list[Branch]:
    # The largest of the logits plus Gumbel noise are draws from their softmax, without repeats.
    noisy = chances / _TEMPERATURE + rng.gumbel(size=len(chances))
    noisy[reading.model.end] = -np.inf
    tokens = np.argpartition(noisy, -count)[-count:].tolist()
    return [grown(reading, branch, token, chances) for token in tokens]


def _safe(found: list[Branch | None]) -> list[Branch]:
    return [each for each in found if each and not fault_in(each.text)]
