"""An encoder and a decoder over words: the frame of four baselines, and the two plainest."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from empathkit.networks.generators.base import Generator, NextToken, Prediction
from empathkit.networks.generators.blocks import (
    Decoder,
    Encoder,
    Sizes,
    Words,
    in_one_line,
    positioned,
)
from empathkit.networks.sdmped.textcnn import label_loss


@dataclass(frozen=True)
class WordBatch:
    turns: Tensor  # contexts x turns x words
    roles: Tensor  # per turn; negative for no turn
    replies: Tensor  # each with its end
    # For training alone:
    emotions: Tensor
    feedback: Tensor  # the turn that came after the reply
    progress: float  # the share of the run that is done


class Memory(NamedTuple):
    """What the decoder has of each context."""

    states: Tensor
    is_padding: Tensor
    emotions: Tensor | None = None  # logits
    gate: Tensor | None = None  # shares of the emotions, for a decoder that goes by them


class Seq2Seq(Generator):
    def __init__(self, words: Words, sizes: Sizes) -> None:
        super().__init__()
        self.words, self.encoder, self.decoder = words, Encoder(sizes), Decoder(sizes)

    def encode(self, batch: WordBatch) -> Memory:
        words, roles = in_one_line(batch.turns, batch.roles, batch.turns > 0)
        return Memory(*self.encoder(self.words(words), roles))

    def respond(self, vectors: Tensor, memory: Memory) -> Tensor:
        return self.decoder(vectors, memory.states, memory.is_padding)

    def other_losses(self, batch: WordBatch, memory: Memory, logits: Tensor) -> dict[str, Tensor]:
        if memory.emotions is None:
            return {}
        return {"emotion": label_loss(memory.emotions, batch.emotions)}

    def _hidden(self, written: Tensor, memory: Memory) -> Tensor:
        """The mark of a reply's end also starts it."""
        vectors = self.words(pad(written, (1, 0), value=self.words.end))
        return self.respond(positioned(vectors), memory)

    def _read(self, batch: WordBatch) -> tuple[Memory, Tensor, Tensor]:
        memory, taught = self.encode(batch), batch.replies > 0
        logits = self.words.logits(self._hidden(batch.replies[:, :-1], memory)[taught])
        return memory, logits, cross_entropy(logits, batch.replies[taught], reduction="none")

    def forward(self, batch: WordBatch) -> dict[str, Tensor]:
        memory, logits, losses = self._read(batch)
        return {"reply": losses.mean(), **self.other_losses(batch, memory, logits)}

    def predict(self, batch: WordBatch) -> Prediction:
        memory, _, losses = self._read(batch)
        return Prediction(losses, memory.emotions)

    def begin(self, batch: WordBatch) -> NextToken:
        memory = self.encode(batch)

        def next_token(written: Tensor, kept: Tensor) -> Tensor:
            nonlocal memory
            memory = Memory._make(None if part is None else part[kept] for part in memory)
            return self.words.logits(self._hidden(written, memory)[:, -1])

        return next_token


class Recosa(Seq2Seq):
    """An LSTM makes a vector of each turn. Attention is then over turns, never over words."""

    def __init__(self, words: Words, sizes: Sizes) -> None:
        super().__init__(words, sizes)
        self.lstm = nn.LSTM(sizes.width, sizes.width, batch_first=True)

    def encode(self, batch: WordBatch) -> Memory:
        turns = batch.turns.flatten(end_dim=1)
        with torch.autocast(turns.device.type, enabled=False):  # cuDNN would use float16
            states, _ = self.lstm(self.words(turns))
        last = ((turns > 0).sum(dim=1) - 1).clamp(min=0)
        vectors = states[torch.arange(len(turns)), last].unflatten(0, batch.roles.shape)
        return Memory(*self.encoder(vectors, batch.roles))


class MultiTrans(Seq2Seq):
    """A Transformer whose encoder also learns the emotion."""

    def __init__(self, words: Words, sizes: Sizes, *, emotions: int) -> None:
        super().__init__(words, sizes)
        self.emotion = nn.Linear(sizes.width, emotions)

    def encode(self, batch: WordBatch) -> Memory:
        memory = super().encode(batch)
        return memory._replace(emotions=self.emotion(memory.states[:, 0]))
