"""What a sentence gains or loses beyond its log-probability, on that same scale.

The weights are rounded from a logistic regression on model-labelled candidates: docs/sdmped.md.
"""

import re

from empathkit.drafting.safety import content_words

_SHARED_WORD, _MOST_SHARED = 0.7, 3
# These tend to run on into something that the post never said, or that does not parse.
_RISKY_OPENINGS = {re.compile(r"It's (really |so )?hard to"): 4.0, re.compile(r"\w+(ing|ed) "): 1.5}
# Any other question tends to presume something, or to ask what the post has answered.
_OPEN_QUESTIONS, _PRESUMING = ("What would help", "What would make"), 4.0
_OPENING_SHARE = 0.5  # an opening's probability says less of the reply's worth than its sequel's
_SEQUEL_WORD = 0.4


def opening_bonus(post: set[str], text: str) -> float:
    """`post` is its content words. The text may be only begun."""
    risk = sum(cost for form, cost in _RISKY_OPENINGS.items() if form.match(text))
    return _SHARED_WORD * min(len(post & content_words(text)), _MOST_SHARED) - risk


def sequel_bonus(text: str) -> float:
    """The text may be only begun."""
    asks = text.startswith("What") or text.endswith("?")
    is_open = any(text.startswith(form) or form.startswith(text) for form in _OPEN_QUESTIONS)
    return -_PRESUMING * (asks and not is_open)


def opening_merit(post: set[str], text: str, chance: float) -> float:
    return _OPENING_SHARE * (chance + opening_bonus(post, text))


def sequel_merit(text: str, chance: float) -> float:
    return chance + sequel_bonus(text) + _SEQUEL_WORD * len(text.split())
