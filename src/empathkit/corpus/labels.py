"""What the corpus makes of the scorer's outputs."""

from collections.abc import Sequence
from typing import Any

from empathkit.conversation import Conversation
from empathkit.corpus.filters import TRIVIAL_WORDS
from empathkit.scoring.measures import FINE_EMOTIONS, KINDS
from empathkit.scoring.needs import find_need
from empathkit.scoring.network import Floats
from empathkit.scoring.scorer import Scores

_LEVELS = [f"{kind}_level" for kind in KINDS]


def seeks_comfort(conversation: Conversation, scores: Sequence[Scores], at: int) -> bool:
    """Asked of the turn without its answers: one that got support still sought it."""
    turns, known = [conversation.turns[at]], [scores[at]]
    if at:  # a later turn is held to the stricter rule for later turns
        turns, known = [conversation.turns[0], *turns], [Scores(), *known]
    return find_need(Conversation.link("", turns), known).turn is not None


def empathy_degree(scores: Scores) -> int | None:
    levels = (getattr(scores, name) for name in _LEVELS)
    return max((level for level in levels if level is not None), default=None)


def is_trivial(text: str, scores: Scores) -> bool:
    """Longer replies without empathy stay: they are the examples of the weak degree."""
    return not empathy_degree(scores) and len(text.split()) <= TRIVIAL_WORDS


def labels(scores: Scores, fine: Floats, *, is_post: bool) -> dict[str, Any]:
    toward_other = Scores() if is_post else scores
    return {
        "emotion": scores.emotion,
        "fine_emotion": fine_emotion(scores.emotion, fine),
        "empathy_degree": empathy_degree(toward_other),
        **{name: getattr(toward_other, name) for name in [*_LEVELS, "support"]},
    }


def fine_emotion(emotion: str | None, logits: Floats) -> str:
    """The likeliest under the turn's emotion. One under none must be likelier than not."""
    return max(
        (logit, name)
        for logit, (name, group) in zip(logits.tolist(), FINE_EMOTIONS.items(), strict=True)
        if group == emotion or (group is None and logit > 0)
    )[1]
