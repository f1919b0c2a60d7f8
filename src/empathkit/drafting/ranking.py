"""Scores the safe candidates and picks the best few that differ."""

from collections.abc import Sequence
from dataclasses import replace

from empathkit.conversation import Conversation, Turn
from empathkit.drafting.generator import Candidate
from empathkit.drafting.request import Request
from empathkit.drafting.safety import content_words
from empathkit.scoring.scorer import Scorer, Scores
from empathkit.scoring.sensibility import Level
from empathkit.scoring.stock import count_stock_phrases

_WANTED_SUPPORT = {"weak": 0.3, "moderate": 1.7, "strong": 4.0}
_TOO_ALIKE = 0.6


def best_drafts(
    candidates: Sequence[Candidate], request: Request, scorer: Scorer, level: Level, count: int
) -> list[tuple[str, Scores]]:
    post = content_words(request.text or "")

    def merit(draft: tuple[Candidate, Scores]) -> float:
        (text, confidence), scores = draft
        off_target = abs((scores.support or 0.0) - _WANTED_SUPPORT[level])
        specific = min(len(post & content_words(text)), 4)
        return 0.75 * confidence + 0.3 * specific - 0.5 * off_target - count_stock_phrases(text)

    texts = [candidate.text for candidate in candidates]
    scored = zip(candidates, score_drafts(texts, request, scorer), strict=True)
    fit = [(each, scores) for each, scores in scored if not (scores.risk or scores.note)]
    said = [
        *map(content_words, request.answers),
        *(content_words(turn.text) for turn in request.scene.turns),
    ]
    chosen: list[tuple[str, Scores]] = []
    for (text, _), scores in sorted(fit, key=merit, reverse=True):
        content = content_words(text)
        if all(len(content & other) < _TOO_ALIKE * len(content | other) for other in said):
            chosen.append((text, scores))
            said.append(content)
    return chosen[:count]


def score_drafts(texts: Sequence[str], request: Request, scorer: Scorer) -> list[Scores]:
    """Each as if it were the next turn."""
    turns = [replace(turn, turn_id=str(at), reply_to=None) for at, turn in enumerate(request.chain)]
    drafts = [Turn("draft", text, reply_to=turns[-1].turn_id) for text in texts]
    return list(scorer.score([Conversation.link("", turns + drafts)]))[len(turns) :]
