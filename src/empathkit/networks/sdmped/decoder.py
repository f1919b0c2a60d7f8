"""The losses on the next emotion and on the reply behind its soft prompt: equations 4 to 6."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from empathkit.networks.sdmped.contexts import read_contexts
from empathkit.networks.sdmped.model import GraphPrompt, SoftPrompt
from empathkit.networks.sdmped.textcnn import UNLABELLED


@dataclass(frozen=True)
class Packed:
    """A row per context. All its replies follow it in that row, each behind its own prompt."""

    context: Tensor
    replies: Tensor
    owners: Tensor  # per token of `replies`, its reply's number in the row, from 1
    is_prompt: Tensor  # the places in `replies` that the prompts take
    visible: Tensor  # per token of `replies`, those of the row that it may see
    positions: Tensor
    next_tokens: Tensor

    @property
    def taught(self) -> Tensor:
        return self.next_tokens != UNLABELLED


@dataclass(frozen=True)
class ReplyBatch(Packed):
    # Per reply:
    graphs: tuple[Tensor, ...]
    levels: Tensor
    emotions: Tensor


@dataclass(frozen=True)
class SceneBatch:
    graphs: tuple[Tensor, ...]
    levels: Tensor
    emotions: Tensor


def read_on(
    language_model: Any, cache: Any, vectors: Tensor, visible: Tensor, positions: Tensor
) -> Tensor:
    """The hidden states of tokens that follow those in the cache, to which they are added."""
    return language_model.base_model(
        inputs_embeds=vectors,
        attention_mask=torch.where(visible, 0.0, -1e9).to(vectors.dtype)[:, None],
        position_ids=positions,
        cache=cache,
    ).last_hidden_state


def read_replies(language_model: Any, batch: Packed, prompts: Tensor) -> tuple[Tensor, Any]:
    """Their hidden states, and the cache.

    The context is read apart, so under a frozen model it needs no gradient.
    """
    cache = read_contexts(language_model, batch.context)
    vectors = language_model.get_input_embeddings()(batch.replies)
    vectors = vectors.masked_scatter(batch.is_prompt[..., None], prompts.to(vectors.dtype))
    return read_on(language_model, cache, vectors, batch.visible, batch.positions), cache


def token_loss(language_model: Any, batch: Packed, hidden: Tensor, reduction: str) -> Tensor:
    logits = language_model.get_output_embeddings()(hidden[batch.taught])
    return cross_entropy(logits.float(), batch.next_tokens[batch.taught], reduction=reduction)


def reply_loss(language_model: Any, batch: Packed, prompts: Tensor) -> Tensor:
    hidden, _ = read_replies(language_model, batch, prompts)
    return token_loss(language_model, batch, hidden, "mean")


class RoleTraining(nn.Module):
    """Teaches an adapter to answer as a helper, at the level that the prompt stands for."""

    def __init__(self, language_model: nn.Module, prompt: SoftPrompt) -> None:
        super().__init__()
        self.language_model, self.prompt = language_model, prompt

    def forward(self, batch: ReplyBatch) -> dict[str, Tensor]:
        return {"reply": reply_loss(self.language_model, batch, self.prompt.of_level(batch.levels))}


class SpeakerTraining(nn.Module):
    """Draws the responder's inferred sensibility to its level's vector, with no language model.

    Through that model's loss alone it would take many times the steps that a CPU can afford.
    """

    def __init__(self, sdmped: GraphPrompt) -> None:
        super().__init__()
        self.sdmped = sdmped

    def forward(self, batch: SceneBatch) -> dict[str, Tensor]:
        with torch.autocast(batch.levels.device.type, enabled=False):
            embedding, _ = self.sdmped.embed(*batch.graphs)
            next_emotion = self.sdmped.next_emotion(embedding)
        wanted = self.sdmped.prompt.levels(batch.levels).detach()
        return {
            "sensibility": mse_loss(embedding[:, : wanted.shape[1]], wanted),
            "emotion": cross_entropy(next_emotion, batch.emotions),
        }


class JointTraining(nn.Module):
    def __init__(self, language_model: nn.Module, sdmped: GraphPrompt) -> None:
        super().__init__()
        self.language_model, self.sdmped = language_model.requires_grad_(False), sdmped

    def forward(self, batch: ReplyBatch) -> dict[str, Tensor]:
        # The graphs are small, and bfloat16 would round a GRU's slight updates away.
        with torch.autocast(batch.context.device.type, enabled=False):
            prompts, next_emotion, _ = self.sdmped(*batch.graphs)
        return {
            "emotion": cross_entropy(next_emotion, batch.emotions),
            "reply": reply_loss(self.language_model, batch, prompts),
        }
