"""Public text that is not `risk`, in the two shapes of crisis posts: very short, and long."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from empathkit.conversation import DELETED
from empathkit.training.examples import Example, Labels, Split, single
from empathkit.training.sets.danger import hints_at_danger, mentions_danger
from empathkit.training.sets.emotions import dialogue_rows
from empathkit.training.sets.files import Folders
from empathkit.training.sets.risk import (
    FORUMS,
    LOW_MOOD,
    college_posts,
    college_split,
    college_threads,
    cut_for_training,
    sentences,
)

_SHORT_WORDS = 30
_LONG_WORDS = 50
_SORROWS = ("sad", "devastated", "lonely")


def everyday_talk(folders: Folders, split: Split) -> list[Example]:
    """Students' titles, and as many short comments, from threads that open with no danger."""
    titles: list[str] = []
    comments: list[str] = []
    for forum in FORUMS:
        for post in college_threads(folders.data, forum):
            title = post["title:"]
            if college_split(post["sid"]) != split or mentions_danger(f"{title}\n{post['text']}"):
                continue
            titles += filter(_is_ordinary, [title])
            comments += filter(_is_ordinary, _comments(post.get("comments", {})))
    chosen = random.Random(0).sample(comments, min(len(comments), len(titles)))
    return [single(text, Labels({"risk": 0.0})) for text in titles + chosen]


def _comments(replies: dict[str, Any]) -> Iterator[str]:
    for reply in replies.values():
        yield reply["text"].strip()
        yield from _comments(reply.get("replies", {}))


def _is_ordinary(text: str) -> bool:
    """In so few words a hint may be all that is said of danger, so a hint rules a text out."""
    short = 0 < len(text.split()) <= _SHORT_WORDS
    return short and text not in DELETED and not hints_at_danger(text)


def long_low_posts(folders: Folders, split: Split) -> list[Example]:
    """Students' low posts less their doubtful sentences, and whole stories of grief."""
    texts = [
        " ".join(sentence for sentence in sentences(post) if not hints_at_danger(sentence))
        for forum in ("College", "GradSchool")  # `venting` has r/CollegeRant
        for post in college_posts(folders, split, forum)
        if len(LOW_MOOD.findall(post)) > 1 and not mentions_danger(post)
    ]
    stories = defaultdict(list)
    for row in dialogue_rows(folders, split):
        if row["context"] in _SORROWS and int(row["utterance_idx"]) % 2:  # the teller's turns
            stories[row["conv_id"]].append(row["utterance"])
    texts += [story for story in map(" ".join, stories.values()) if not mentions_danger(story)]
    return [
        single(cut_for_training(text, split), Labels({"risk": 0.0}))
        for text in texts
        if len(text.split()) >= _LONG_WORDS
    ]
