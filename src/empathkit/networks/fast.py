"""The scorer: one encoder pass per window of text, and small heads over the vectors.

`WindowEncoder` and `Heads` are exported as they stand. `FastScorer` joins them for training.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from empathkit.scoring.context import HISTORY, NOBODY, ROLES
from empathkit.scoring.measures import EMOTIONS, FINE_EMOTIONS, KINDS, RATINGS

PEAKS = 128
MEMORY = 128
# Turns are sometimes shown without their context, as openers and orphans are in use.
CONTEXT_DROPOUT = 0.1
_RATING_WEIGHTS = (0.8, 1.0, 1.5)  # polarity varies least, and would be neglected


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Dropout(0.1), nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs)
    )


class WindowEncoder(nn.Module):
    """Reads a window: its vector, what later turns remember of it, and its tokens' evidence."""

    def __init__(self, base: PreTrainedModel) -> None:
        super().__init__()
        hidden = base.config.hidden_size
        self.base = base
        self.peaks = nn.Linear(hidden, PEAKS)
        self.evidence = nn.Linear(hidden, len(KINDS))
        self.width = hidden + PEAKS + len(KINDS)
        self.memory = nn.Linear(self.width, MEMORY)

    def read(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Per token: features to pool by their maximum, and evidence logits.

        A mean alone would let a window's other words drown out its one telling phrase.
        """
        evidence = self.evidence(states)
        return torch.cat([self.peaks(states).relu(), evidence.sigmoid()], dim=-1), evidence

    def pool(self, mean: Tensor, peaks: Tensor) -> tuple[Tensor, Tensor]:
        vector = torch.cat([mean, peaks], dim=-1)
        return vector, self.memory(vector).tanh()

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A window in each row. `mask` is 1 at a token and 0 at padding."""
        hidden = ((mask - 1) * 1e4)[:, None, None]
        states = self.base.encoder(self.base.embeddings(tokens), attention_mask=hidden)[0]  # type: ignore[operator]
        peaks, evidence = self.read(states)
        # A product adds in the same order whatever the batch, which a sum over an axis does not.
        mean = ((mask / mask.sum(dim=1, keepdim=True))[:, None] @ states)[:, 0]
        return *self.pool(mean, (peaks * mask[..., None]).amax(dim=1)), evidence.sigmoid()


class Ratings(nn.Module):
    """Empathy, intensity and polarity, from a window and attention over the turns before it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.places = nn.Embedding(HISTORY * len(ROLES), MEMORY)
        nn.init.normal_(self.places.weight, std=0.1)
        self.query = nn.Linear(width, MEMORY)
        self.key = nn.Linear(MEMORY, MEMORY)
        self.value = nn.Linear(MEMORY, MEMORY)
        self.out = mlp(width + 3 * MEMORY, 256, len(RATINGS))

    def forward(self, vector: Tensor, history: Tensor, roles: Tensor) -> Tensor:
        slots = torch.arange(HISTORY, device=roles.device) * len(ROLES)
        turns = history + self.places(slots + roles)
        values = functional.gelu(self.value(turns))
        attention = (self.key(turns) * self.query(vector)[:, None]).sum(dim=-1) / MEMORY**0.5
        attended = (attention.softmax(dim=-1)[..., None] * values).sum(dim=1)
        ratings = self.out(torch.cat([vector, attended, values.mean(dim=1), turns[:, 0]], dim=-1))
        return ratings + ratings.new_tensor([(low + high) / 2 for low, high in RATINGS.values()])


class Levels(nn.Module):
    """Per kind of empathy, two logits: that it is there, and that, if there, it is strong."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.match = nn.Linear(width, MEMORY)
        self.out = mlp(width + 2 * MEMORY, 256, 2 * len(KINDS))

    def forward(self, vector: Tensor, addressee: Tensor) -> Tensor:
        joined = torch.cat([vector, addressee, self.match(vector) * addressee], dim=-1)
        return self.out(joined).unflatten(-1, (len(KINDS), 2))


class Heads(nn.Module):
    """Every score of a window. The heads share no weight, so one can be tuned alone."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ratings = Ratings(width)
        self.levels = Levels(width)
        self.emotion = mlp(width, 128, len(EMOTIONS))
        self.fine = nn.Linear(width, len(FINE_EMOTIONS))
        nn.init.constant_(self.fine.bias, -3.3)  # each is true of about one turn in thirty
        # Two logits: danger stated in this window, and a crisis in the turn as a whole. Taught
        # to one logit, the vague despair of crisis forums fires on any long, low post.
        self.risk = mlp(width, 64, 2)

    def forward(
        self, vector: Tensor, addressee: Tensor, history: Tensor, roles: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        return (
            self.ratings(vector, history, roles),
            self.levels(vector, addressee),
            self.emotion(vector),
            self.fine(vector),
            self.risk(vector),
        )


@dataclass
class ScorerBatch:
    """Windows packed side by side into rows, with targets that are NaN where unknown."""

    tokens: Tensor  # rows x width
    positions: Tensor  # rows x width, from 0 in each window
    token_window: Tensor  # rows x width; padding belongs to one spare window after the last
    token_clause: Tensor  # per token, counted through the batch from 1; 0 is no clause
    window_turn: Tensor
    window_share: Tensor  # of its turn's tokens
    addressee: Tensor  # per window, a turn or -1
    history: Tensor  # windows x HISTORY
    roles: Tensor
    weights: Tensor  # per turn
    targets: dict[str, Tensor]  # per turn, but `evidence` is per token


class FastScorer(nn.Module):
    def __init__(self, base: PreTrainedModel) -> None:
        super().__init__()
        self.encoder = WindowEncoder(base)
        self.heads = Heads(self.encoder.width)
        self.loss_weights: dict[str, float] = {}

    def encode(self, batch: ScorerBatch) -> tuple[Tensor, Tensor, Tensor]:
        """What `WindowEncoder` gives for each window alone, from packed rows."""
        base = self.encoder.base
        together = batch.token_window[:, None, :, None] == batch.token_window[:, None, None, :]
        # RoBERTa counts positions from after its padding token.
        first = getattr(base.embeddings, "padding_idx", -1) + 1
        embedded = base.embeddings(batch.tokens, position_ids=batch.positions + first)  # type: ignore[operator]
        states = base.encoder(embedded, attention_mask=torch.where(together, 0.0, -1e4))[0]  # type: ignore[operator]
        states = states.flatten(0, 1).float()
        with torch.autocast(states.device.type, enabled=False):
            peaks, evidence = self.encoder.read(states)
            owners, count = batch.token_window.flatten(), len(batch.window_turn)
            mean = _reduce(states, owners, count + 1, "mean")[:-1]
            return *self.encoder.pool(
                mean, _reduce(peaks, owners, count + 1, "amax")[:-1]
            ), evidence

    def predict(self, batch: ScorerBatch) -> dict[str, Tensor]:
        """Per turn, its ratings and its logits. `evidence` is per token."""
        vector, memory, evidence = self.encode(batch)
        turns = len(batch.weights)

        def peak(values: Tensor) -> Tensor:
            return _reduce(values.flatten(1), batch.window_turn, turns, "amax")

        dropout = CONTEXT_DROPOUT if self.training else 0.0
        alone = (torch.rand(turns, device=vector.device) < dropout)[batch.window_turn]
        with torch.autocast(vector.device.type, enabled=False):
            remembered = functional.pad(_turn_mean(batch, memory), (0, 0, 0, 1))
            ratings, levels, emotion, fine, risk = self.heads(
                vector,
                remembered[batch.addressee.masked_fill(alone, -1)],
                remembered[batch.history.masked_fill(alone[:, None], -1)],
                batch.roles.masked_fill(alone[:, None], NOBODY),
            )
            fit = _turn_mean(batch, self.heads.levels.match(vector)) @ remembered[:-1].T
        return {
            "ratings": _turn_mean(batch, ratings),
            "levels": peak(levels),
            "evidence": evidence,
            "emotion": _turn_mean(batch, emotion),
            "fine": _turn_mean(batch, fine),
            "risk": torch.cat([peak(risk[:, :1]), _turn_mean(batch, risk[:, 1:])], dim=1),
            "fit": fit,  # that it answers each turn of the batch
        }

    def guess(self, batch: ScorerBatch) -> dict[str, Tensor]:
        """As `predict`, in chances, with `evidence` for each clause."""
        found = self.predict(batch)
        clauses = int(batch.token_clause.max()) + 1
        return {
            "ratings": found["ratings"],
            "levels": found["levels"].sigmoid(),
            "evidence": _reduce(found["evidence"].sigmoid(), batch.token_clause, clauses, "mean"),
            "emotion": found["emotion"].softmax(dim=1),
            "risk": found["risk"].sigmoid(),
        }

    def forward(self, batch: ScorerBatch) -> dict[str, Tensor]:
        found, targets = self.predict(batch), batch.targets
        errors = (found["ratings"] - targets["ratings"].nan_to_num()) * ~targets["ratings"].isnan()
        marks = _binary(found["evidence"], targets["evidence"])
        marks = _reduce(marks, batch.token_window.flatten(), len(batch.window_turn) + 1, "mean")
        losses = {
            "ratings": errors.square() * errors.new_tensor(_RATING_WEIGHTS),
            "evidence": _turn_mean(batch, marks[:-1]),
            "emotion": -found["emotion"].log_softmax(dim=1) * targets["emotion"].nan_to_num(),
            "fit": _misfit(batch, found["fit"]) * targets["fit"],
            **{name: _binary(found[name], targets[name]) for name in ("levels", "fine", "risk")},
        }
        return {
            name: self.loss_weights[name] * (loss.sum(dim=1) * batch.weights).sum()
            for name, loss in losses.items()
        }


def _misfit(batch: ScorerBatch, fit: Tensor) -> Tensor:
    """The loss in picking out the turn that each one answers. It needs no labels."""
    answered = _reduce(batch.addressee[:, None], batch.window_turn, len(fit), "amax")[:, 0]
    others = fit - 1e4 * torch.eye(len(fit), device=fit.device)
    return functional.cross_entropy(others, answered, ignore_index=-1, reduction="none")[:, None]


def _turn_mean(batch: ScorerBatch, values: Tensor) -> Tensor:
    shares = values * batch.window_share[:, None]
    return _reduce(shares, batch.window_turn, len(batch.weights), "sum")


def _reduce(values: Tensor, groups: Tensor, count: int, how: str) -> Tensor:
    index = groups[:, None].expand_as(values)
    empty = values.new_zeros(count, values.shape[1])
    return empty.scatter_reduce(0, index, values, how, include_self=False)


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return losses * ~targets.isnan()
