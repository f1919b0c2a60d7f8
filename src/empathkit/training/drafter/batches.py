"""A drafter's batches, planned from the seed, so that a run can go on from any step."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import torch
from tokenizers import Tokenizer

from empathkit.corpus.records import LabelledTurn
from empathkit.drafting.context import context_text
from empathkit.drafting.graphs import MOST_WORDS, make_graphs, word_ids
from empathkit.drafting.scene import Scene
from empathkit.networks.sdmped.decoder import ReplyBatch, SceneBatch
from empathkit.networks.sdmped.textcnn import UNLABELLED, TextBatch
from empathkit.scoring.measures import EMOTIONS
from empathkit.scoring.sensibility import LEVELS
from empathkit.training.drafter.examples import Reply, Responders
from empathkit.training.drafter.rows import PROMPT, Branch, Row, pack, plan, sharing
from empathkit.training.recipe import Stage


class TextBatches:
    def __init__(
        self,
        turns: Sequence[LabelledTurn],
        vocabulary: Tokenizer,
        stage: Stage,
        emotions: Sequence[str] = EMOTIONS,
    ) -> None:
        self.words = torch.tensor(word_ids([turn.text for turn in turns], vocabulary))
        self.degrees = torch.tensor(
            [UNLABELLED if turn.empathy_degree is None else turn.empathy_degree for turn in turns]
        )
        self.emotions = emotion_numbers([turn.emotion for turn in turns], emotions)
        self.steps = _shuffled_steps(len(turns), stage)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, step: int) -> TextBatch:
        chosen = self.steps[step]
        return TextBatch(self.words[chosen], self.degrees[chosen], self.emotions[chosen])


class SceneBatches:
    """Each responder is lent a past at a random level, so that no level is the likeliest."""

    def __init__(
        self, replies: Sequence[Reply], responders: Responders, vocabulary: Tokenizer, stage: Stage
    ) -> None:
        self.replies, self.responders, self.vocabulary = replies, responders, vocabulary
        self.seed, self.steps = stage.seed, _shuffled_steps(len(replies), stage)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, step: int) -> SceneBatch:
        replies = [self.replies[at] for at in self.steps[step].tolist()]
        rng = random.Random(f"{self.seed}/{step}")
        levels = rng.choices(LEVELS, k=len(replies))
        scenes = [
            replace(reply.scene, responder=None, elsewhere=self.responders.borrow(level, rng))
            for reply, level in zip(replies, levels, strict=True)
        ]
        return SceneBatch(
            stacked_graphs(scenes, self.vocabulary),
            torch.tensor(list(map(LEVELS.index, levels))),
            emotion_numbers([reply.next_emotion for reply in replies], EMOTIONS),
        )


def _shuffled_steps(count: int, stage: Stage) -> tuple[torch.Tensor, ...]:
    rng = torch.Generator().manual_seed(stage.seed)
    order = [torch.randperm(count, generator=rng) for _ in range(ceil(stage.passes))]
    visits = torch.cat(order)[: ceil(count * stage.passes)]
    return visits.split(ceil(stage.batch_tokens / MOST_WORDS))


@dataclass(frozen=True)
class Tokens:
    """How texts become the language model's input and the graphs'."""

    tokenizer: Tokenizer
    end: int
    prompt_length: int
    vocabulary: Tokenizer


class ReplyBatches:
    """`given` is the share of replies whose level is given to the graph, and not inferred."""

    def __init__(
        self, replies: Sequence[Reply], tokens: Tokens, stage: Stage, *, given: float = 1.0
    ) -> None:
        self.tokens, self.given, self.seed = tokens, given, stage.seed
        shared = sharing(replies, lambda reply: context_text(reply.scene))
        self.steps = plan(
            [(self._row(group), group) for group in shared],
            lengths=lambda each: each[0].lengths,
            size=lambda each: sum(each[0].lengths),
            room=stage.batch_tokens,
            passes=stage.passes,
            seed=stage.seed,
        )

    def _row(self, replies: list[Reply]) -> Row:
        def encode(text: str) -> list[int]:
            return self.tokens.tokenizer.encode(text, add_special_tokens=False).ids

        slot = [PROMPT] * self.tokens.prompt_length
        branches = [Branch(slot, [*encode(reply.text), self.tokens.end]) for reply in replies]
        return Row(encode(context_text(replies[0].scene)), branches)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, step: int) -> ReplyBatch:
        replies = [reply for _, group in self.steps[step] for reply in group]
        rng = random.Random(f"{self.seed}/{step}")
        scenes = [
            replace(reply.scene, level=reply.level) if rng.random() < self.given else reply.scene
            for reply in replies
        ]
        return ReplyBatch(
            **vars(pack([row for row, _ in self.steps[step]], self.tokens.end)),
            graphs=stacked_graphs(scenes, self.tokens.vocabulary),
            levels=torch.tensor([LEVELS.index(reply.level) for reply in replies]),
            emotions=emotion_numbers([reply.next_emotion for reply in replies], EMOTIONS),
        )


def stacked_graphs(scenes: Sequence[Scene], vocabulary: Tokenizer) -> tuple[torch.Tensor, ...]:
    graphs = [make_graphs(scene, vocabulary) for scene in scenes]
    return tuple(torch.tensor(np.stack(part)) for part in zip(*graphs, strict=True))


def emotion_numbers(labels: Sequence[str | None], names: Sequence[str]) -> torch.Tensor:
    return torch.tensor([UNLABELLED if label is None else names.index(label) for label in labels])
