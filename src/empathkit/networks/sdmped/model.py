"""From a conversation's graphs to the soft prompt and the next emotion."""

import torch
from torch import Tensor, nn

from empathkit.networks.sdmped.convolution import TwoStepConvolution
from empathkit.networks.sdmped.tdgcn import Tdgcn, mean_of
from empathkit.networks.sdmped.textcnn import TextFeatures


class SoftPrompt(nn.Module):
    """The linear map from a responder's sensibility and the emotion state to the prompt."""

    def __init__(self, *, width: int, levels: int, tokens: int, token_width: int) -> None:
        super().__init__()
        self.levels = nn.Embedding(levels, width)
        self.linear = nn.Linear(2 * width, tokens * token_width)
        self.width, self.shape = width, (tokens, token_width)
        # About the size of a word's vector. Emotion starts with no say, since the language model
        # learns its role from prompts of a level alone.
        nn.init.normal_(self.linear.weight, std=0.1 / width**0.5)
        nn.init.zeros_(self.linear.weight[:, width:])

    def forward(self, embedding: Tensor) -> Tensor:
        return self.linear(embedding).unflatten(-1, self.shape)

    def of_level(self, level: Tensor) -> Tensor:
        sensibility = self.levels(level)
        return self(torch.cat([sensibility, torch.zeros_like(sensibility)], dim=-1))


class GraphPrompt(nn.Module):
    """What SDMPED shares with its ablations, which differ in their graphs.

    Speaker 0 is the responder. Negative numbers stand for no turn, no edge and no level.
    """

    def __init__(
        self, texts: TextFeatures, prompt: SoftPrompt, dropout: float, **graphs: nn.Module
    ) -> None:
        super().__init__()
        self.texts, self.prompt = texts, prompt
        for name, graph in graphs.items():
            self.add_module(name, graph)
        self.dropout = nn.Dropout(dropout)
        self.next_emotion = nn.Linear(2 * prompt.width, texts.emotion.classes.out_features)

    def sensibility(self, features: Tensor, edges: Tensor, level: Tensor) -> Tensor:
        """Without a speaker graph, one learned vector stands for every speaker."""
        speakers = edges.shape[1] - features.shape[1]
        return self.prompt.levels.weight[0].expand(len(features), speakers, -1)

    def turn_states(
        self, features: Tensor, edges: Tensor, rounds: Tensor, spoke: Tensor, sensibility: Tensor
    ) -> Tensor:
        """Per turn, its speaker's emotion state."""
        raise NotImplementedError

    def forward(self, *graphs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The prompt, and logits for the next emotion and for that of the addressed turn."""
        embedding, felt = self.embed(*graphs)
        return self.prompt(embedding), self.next_emotion(embedding), felt

    def embed(
        self,
        words: Tensor,
        turn_edges: Tensor,
        rounds: Tensor,
        speakers: Tensor,
        speaker_edges: Tensor,
        addressed: Tensor,
        level: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The responder's sensibility joined to the emotion state, and the addressee's emotion."""
        of_sensibility, of_emotion = self.texts.extract(words)
        sensibility = self.sensibility(self.dropout(of_sensibility), speaker_edges, level)
        turns = torch.arange(rounds.shape[1], device=rounds.device)
        features = of_emotion[:, : len(turns)]
        spoke = speakers[..., None] == torch.arange(sensibility.shape[1], device=rounds.device)
        spoke = spoke.to(sensibility.dtype)
        states = self.turn_states(self.dropout(features), turn_edges, rounds, spoke, sensibility)

        # The responder may not have spoken, so theirs is the addressee's state and the group's.
        is_addressed = turns == addressed[:, None]
        is_latest = rounds == rounds.amax(dim=1, keepdim=True)
        state = mean_of(states, is_addressed) + mean_of(states, is_latest)
        felt = self.texts.emotion.classes(mean_of(features, is_addressed))
        return torch.cat([sensibility[:, 0], state], dim=-1), felt


class DynamicPrompt(GraphPrompt):
    """A graph per round, with evolving weights."""

    tdgcn: Tdgcn

    def turn_states(
        self, features: Tensor, edges: Tensor, rounds: Tensor, spoke: Tensor, sensibility: Tensor
    ) -> Tensor:
        return spoke @ self.tdgcn(features, edges, rounds, spoke, sensibility)


class Sdmped(DynamicPrompt):
    speaker_graph: TwoStepConvolution
    speaker_norm: nn.LayerNorm

    def __init__(
        self,
        texts: TextFeatures,
        prompt: SoftPrompt,
        *,
        turn_relations: int,
        speaker_relations: int,
        rounds: int,
        dropout: float,
    ) -> None:
        speaker = torch.randn(prompt.width) * 0.1
        super().__init__(
            texts,
            prompt,
            dropout,
            speaker_graph=TwoStepConvolution(width=prompt.width, relations=speaker_relations),
            speaker_norm=nn.LayerNorm(prompt.width),
            tdgcn=Tdgcn(width=prompt.width, relations=turn_relations, rounds=rounds),
        )
        self.speaker = nn.Parameter(speaker)

    def sensibility(self, features: Tensor, edges: Tensor, level: Tensor) -> Tensor:
        """Each speaker's, from their replies. A given level takes the responder's place."""
        texts = features.shape[1]
        speakers = self.speaker.expand(len(features), edges.shape[1] - texts, -1)
        nodes = self.speaker_graph(torch.cat([features, speakers], dim=1), edges)
        inferred = self.speaker_norm(nodes[:, texts:])
        given = self.prompt.levels(level.clamp(min=0))
        responder = torch.where(level[:, None] >= 0, given, inferred[:, 0])
        return torch.cat([responder[:, None], inferred[:, 1:]], dim=1)
