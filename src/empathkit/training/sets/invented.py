"""The drafter's model-written replies, labelled a sentence at a time by the pattern they follow.

A strong one names the feeling, and then asks a question or makes a wish.
"""

import json
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from empathkit.training.examples import Example, Labels, Split, split_of, thread
from empathkit.training.sets.danger import mentions_danger
from empathkit.training.sets.files import Folders, existing
from empathkit.training.sets.risk import sentences
from empathkit.training.sets.support import NO_EMPATHY
from empathkit.training.sets.written import Reply

_WISH = re.compile(
    r"I (really |do )?hope|Wishing|You deserve|Congratulations|Well done|I'm (\w+ )?(sorry|glad)"
)
_SHOWN = {"reaction", "interpretation"}  # a reply in which no pattern finds either teaches little
_OPEN_QUESTION = re.compile(r"\b(what|how|who|which)\b", re.IGNORECASE)
_NO_WONDER = (
    "No wonder",
    "It makes sense that",
    "It makes complete sense that",
    "Of course",
    "It's no surprise that",
    "I'm not surprised",
    "I can see why",
    "It's only natural that",
)
_FEELING = re.compile(
    rf"\b({'|'.join(_NO_WONDER)}|makes sense|anyone would|must|sounds|hurts|feels?|hard|unfair"
    r"|painful|lonely|scary|awful|heartbreaking|frustrating|exhausting|draining|frightening)\b",
    re.IGNORECASE,
)


class Answered(NamedTuple):
    post: str
    specific: list[Reply]
    cold: list[str]


def invented_posts(folders: Folders, split: Split) -> Iterator[Answered]:
    """Openers only: the scorer's levels read one turn back, and later turns lean on more."""
    rng = random.Random(0)
    path = existing(folders.phrases.parent / "replies" / "invented.jsonl")
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        (_, post), *later = row["invented"]
        if later or split_of(post) != split or mentions_danger(post):
            continue
        specific = [
            _labelled(text.replace("No wonder", rng.choice(_NO_WONDER)))
            for level, text in row["replies"]
            if level == "strong"
        ]
        specific = [(text, labels) for text, labels in specific if _SHOWN & labels.evidence.keys()]
        yield Answered(post, specific, [text for level, text in row["replies"] if level == "weak"])


def _labelled(text: str) -> Reply:
    """Where no pattern finds a reaction or an interpretation, that kind is left unknown."""
    labels = Labels({"exploration": 0.0, "risk": 0.0})
    for sentence in sentences(text):
        if sentence.endswith("?"):
            kind, level = "exploration", 2.0 if _OPEN_QUESTION.search(sentence) else 1.0
        elif _WISH.match(sentence):
            # Above the stock phrases' 1, since these wishes are about the post.
            kind, level = "reaction", 1.5
        elif _FEELING.search(sentence):
            kind, level = "interpretation", 2.0
        else:
            continue
        start = text.index(sentence)
        labels.values[kind] = max(labels.values.get(kind, 0.0), level)
        labels.evidence.setdefault(kind, []).append((start, start + len(sentence)))
    return text, labels


def specific_replies(folders: Folders, split: Split) -> list[Example]:
    """Replies that put this post's feeling into words, beside cold ones on the same subject."""
    return [
        thread(post, specific + [(text, Labels(dict(NO_EMPATHY))) for text in cold])
        for post, specific, cold in invented_posts(folders, split)
        if specific
    ]
