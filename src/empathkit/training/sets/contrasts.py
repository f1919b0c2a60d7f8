"""Replies that have the words of warmth and show no reading of the post."""

import csv
import random
import re
from collections import defaultdict

from empathkit.training.examples import Example, Labels, Split, thread
from empathkit.training.sets.files import Folders, read_rows
from empathkit.training.sets.invented import invented_posts
from empathkit.training.sets.support import NO_EMPATHY
from empathkit.training.sets.written import Reply, written_threads

_ROUNDS = 3  # of fresh pairings, which are harder to learn by heart than passes over the same
# Not 0, which would also unteach the evidence, and that is read without the post.
MISPLACED = 0.1
_STOCK_LEVELS = {"sympathy": ("reaction", 1.0), "understanding": ("interpretation", 0.4)}


def topic(text: str) -> set[str]:
    """Stems of its longer words."""
    return {word[:5] for word in re.findall(r"[a-z]{5,}", text.lower())}


def moved_replies(folders: Folders, split: Split) -> list[Example]:
    """A post with a reply of its own and one to an unrelated post, alike in all but their fit."""
    rng = random.Random(0)
    bound = {
        post: own
        for post, specific, _ in invented_posts(folders, split)
        # A reply that takes up little of its post might fit any.
        if (own := [reply for reply in specific if len(topic(reply[0]) & topic(post)) > 1])
    }
    topics = {post: topic(" ".join([post, *dict(own)])) for post, own in bound.items()}
    examples = []
    for post, own in bound.items():
        unrelated = [other for other in bound if topics[other].isdisjoint(topic(post))]
        for other in rng.sample(unrelated, min(len(unrelated), _ROUNDS)):
            text, at_home = rng.choice(bound[other])
            moved = text, Labels(dict.fromkeys(at_home.evidence, MISPLACED), misplaced=True)
            examples.append(thread(post, [rng.choice(own), moved]))
    return examples


def hollow_replies(folders: Folders, split: Split) -> list[Example]:
    """Stock phrases alone, piled up, before a cold reply and before blame; and keywords."""
    rng = random.Random(0)
    parts = defaultdict(list)
    for row in read_rows(folders.phrases / "stock.tsv", delimiter="\t", quoting=csv.QUOTE_NONE):
        parts[row["kind"]].append(row["text"])
    stock = [(kind, text) for kind in _STOCK_LEVELS for text in parts[kind]]
    posts = [(post, cold) for post, _, cold in invented_posts(folders, split) if cold]
    posts += [
        (post, [text for text, labels in replies if not labels.evidence])
        for mood, post, replies in written_threads(folders, split)
        if mood == "bad"
    ]
    examples = []
    for post, cold in posts * 2:
        # Half of the piles say the same thing more than once.
        pile = rng.choices(rng.sample(stock, rng.choice([2, len(stock)])), k=rng.randint(2, 6))
        replies = [_stock([rng.choice(stock)]), _stock(pile)]
        if cold:
            text, labels = _stock(rng.sample(stock, rng.choice([1, 1, 2])))
            # Sympathy that only leads in to something cold is worth less than on its own.
            lower = {kind: level * 0.7 for kind, level in labels.values.items()}
            replies.append((f"{text} {rng.choice(cold)}", Labels(lower, evidence=labels.evidence)))
        blame = rng.choice(stock)[1], rng.choice(parts["turn"]), rng.choice(parts["blame"])
        words = rng.sample(parts["keyword"], rng.randint(4, 12))
        words += rng.choices(post.split(), k=rng.randint(0, 4))
        stuffed = rng.choice([" ", " ", ", ", ". "]).join(rng.sample(words, len(words)))
        replies += [(each, Labels(dict(NO_EMPATHY))) for each in (" ".join(blame), stuffed)]
        examples.append(thread(post, replies))
    return examples


def _stock(phrases: list[tuple[str, str]]) -> Reply:
    """However many there are, they count as one, and are never strong."""
    text, labels = "", Labels(dict(NO_EMPATHY))
    for sort, phrase in phrases:
        kind, level = _STOCK_LEVELS[sort]
        labels.values[kind] = level
        labels.evidence.setdefault(kind, []).append((len(text), len(text) + len(phrase)))
        text += f"{phrase} "
    return text.rstrip(), labels
