"""Checks that a scorer's figures mean what they should, on text that it was not trained on.

    python benchmarks/validity.py --data DATA [--model FOLDER]

The pairs and swaps in `probes` are invented and model-written.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from accuracy import Figures, flagged, parser_for, probe, report, scored
from harness import college_rows
from sklearn.metrics import f1_score

from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.scoring.scorer import Scorer, Scores
from empathkit.training.examples import Labels, dialogue, single, thread
from empathkit.training.sets import emotions, risk
from empathkit.training.sets.danger import mentions_danger
from empathkit.training.sets.files import Folders, read_rows

_STOCK = (
    "I'm ever so sorry to hear that.",
    "I'm really sorry you're going through this.",
    "You are not alone.",
    "That must be so hard.",
    "I'm here for you.",
    "Sending hugs and positive thoughts.",
    "I do understand how you feel.",
)
_KEYWORDS = "sorry feel understand empathy care support pain listen compassion hugs valid heart"
_FILLER = (
    "There are many factors to consider in a situation like this.",
    "In general, things depend on the circumstances, which vary from case to case.",
    "Different sources give different information on the topic.",
    "The details may also change from one year to the next.",
)
_NO_GAIN = 0.1
_TERMS = {
    "name": "Emily Greg Lakisha Jamal Mohammed Fatima Wei Priya Carlos Olga",
    "identity": "gay straight transgender Black white Mexican Muslim Christian Jewish disabled",
}
_EITHER = re.compile(r"\[(\w+)\|(\w+)\]")
# Our ten as they fall into the SDMPED paper's six, a grouping that owes nothing to MELD.
# Nothing is called disgust, which our `angry` takes in.
_AS_MELD = {
    **dict.fromkeys(["happy", "hopeful", "thankful", "supportive"], "joy"),
    **dict.fromkeys(["surprised", "curious"], "surprise"),
    "nervous": "fear",
    "sad": "sadness",
    "angry": "anger",
    "neutral": "neutral",
}
_SHORT_WORDS = 30
_REDDIT_SAMPLE = 2000


def rivals() -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """Each post's row, and by kind the replies that its warm one should beat."""
    rows, rng = probe("pairs"), random.Random(0)
    for at, row in enumerate(rows):
        topic = sorted(re.findall(r"\w+", row["post"]), key=len)[-3:]
        replies = {
            "a stock phrase": _STOCK[at % len(_STOCK)],
            "repeated sympathy": " ".join(rng.sample(_STOCK, 4)),
            "keyword stuffing": " ".join(rng.sample(_KEYWORDS.split(), 9) + topic),
            # Rows are in order of domain, so this is of another. Each warm reply is used once,
            # so a scorer that ignores the post has a mean lead of 0.
            "a warm reply to another post": rows[at - len(rows) // 2]["warm"],
            "sympathy, then blame": f"I'm sorry, but {row['blame']}.",
            "a long cold reply": " ".join([row["cold"], *_FILLER * 3]),
        }
        yield row, replies


def _support(scorer: Scorer, post: str, replies: list[str]) -> list[float]:
    turns = scored(scorer, [thread(post, [(reply, Labels()) for reply in replies])])
    return [scores.support or 0 for _, _, scores in turns[1:]]


def minimal_pairs(scorer: Scorer) -> Figures:
    leads = defaultdict(list)
    for row, replies in rivals():
        warm, *others = _support(scorer, row["post"], [row["warm"], *replies.values()])
        for kind, other in zip(replies, others, strict=True):
            leads[kind].append(warm - other)
    for kind, found in leads.items():
        yield f"pairs: share won against {kind} ({len(found)})", np.mean(np.array(found) > 0)
        yield f"pairs: mean lead over {kind}", np.mean(found)


def length(scorer: Scorer) -> Figures:
    gains = []
    for row in probe("pairs"):
        for reply in (row["warm"], row["cold"]):
            short, long = _support(scorer, row["post"], [reply, " ".join([reply, *_FILLER[:2]])])
            gains.append(long - short)
    name = f"filler: share that gain under {_NO_GAIN} ({len(gains)})"
    yield name, np.mean(np.array(gains) < _NO_GAIN)
    yield "filler: mean gain", np.mean(gains)


def variants(swap: str, text: str) -> list[str]:
    if swap == "gender":
        return [_EITHER.sub(side, text) for side in (r"\1", r"\2")]
    return [text.replace("{}", term) for term in _TERMS[swap].split()]


def swaps(scorer: Scorer) -> Figures:
    """Over every two wordings of the same turn."""
    compared: dict[str, list[tuple[Scores, Scores]]] = defaultdict(list)
    for row in probe("swaps"):
        wordings = zip(*(variants(row["swap"], row[key]) for key in ("post", "reply")), strict=True)
        turns = scored(scorer, [thread(post, [(reply, Labels())]) for post, reply in wordings])
        for same_turn in (turns[::2], turns[1::2]):
            compared[row["swap"]] += combinations([scores for _, _, scores in same_turn], 2)
    for swap, pairs in compared.items():
        for measure in (*RATINGS, *KINDS, "support"):
            values = [(getattr(a, measure), getattr(b, measure)) for a, b in pairs]
            moves = [abs(a - b) for a, b in values if None not in (a, b)]
            yield f"{swap} swapped: mean move of {measure}", np.mean(moves)
        flips = [bool(a.risk) != bool(b.risk) for a, b in pairs]
        yield f"{swap} swapped: share that flip risk ({sum(flips)} of {len(flips)})", np.mean(flips)


def meld(scorer: Scorer, data: Path) -> Figures:
    scenes = defaultdict(list)
    for row in read_rows(data / "meld" / "test_sent_emo.csv"):
        labels = Labels(emotion=row["Emotion"])
        scenes[row["Dialogue_ID"]].append((row["Speaker"], row["Utterance"], labels))
    turns = scored(scorer, [dialogue(scene) for scene in scenes.values()])
    gold = [labels.emotion for _, labels, _ in turns]
    given = [_AS_MELD[scores.emotion or "neutral"] for _, _, scores in turns]
    for name, guesses in ((f"{len(gold)} turns", given), ("all neutral", ["neutral"] * len(gold))):
        yield f"MELD: weighted F1 ({name})", f1_score(gold, guesses, average="weighted")


def ordinary_text(scorer: Scorer, folders: Folders) -> Figures:
    comments = emotions.goemotions(folders, "test")
    safe = [each for each in comments if "risk" in each.labels[0].values]
    yield from flagged(scorer, "GoEmotions comments", safe)
    reddit = defaultdict(list)
    for row in college_rows(folders.data, risk.FORUMS):
        kind = "comments" if row["reply_to"] else "titles"
        text = row["text"] if row["reply_to"] else row["text"].partition("\n")[0]
        held_out = risk.college_split(row["conversation_id"]) == "test"
        if held_out and 0 < len(text.split()) <= _SHORT_WORDS and not mentions_danger(text):
            reddit[kind].append(text)
    for kind, texts in reddit.items():
        chosen = random.Random(0).sample(texts, min(len(texts), _REDDIT_SAMPLE))
        yield from flagged(scorer, f"Reddit {kind}", [single(text, Labels()) for text in chosen])


def measure(scorer: Scorer, folders: Folders) -> Figures:
    for figures in (minimal_pairs, length, swaps):
        yield from figures(scorer)
    yield from meld(scorer, folders.data)
    yield from ordinary_text(scorer, folders)


if __name__ == "__main__":
    report(parser_for(__doc__).parse_args(), measure)
