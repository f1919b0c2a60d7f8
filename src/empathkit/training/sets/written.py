"""Model-written, model-labelled examples of what the public sets leave out, and mixes of them."""

import csv
import json
import random
import re
from collections.abc import Iterator

from empathkit.scoring.measures import KINDS
from empathkit.training.examples import Example, Labels, Split, single, split_of, thread
from empathkit.training.sets.danger import mentions_danger
from empathkit.training.sets.emotions import POLARITY, goemotions
from empathkit.training.sets.files import Folders, existing, read_rows
from empathkit.training.sets.risk import college_posts, sentences
from empathkit.training.sets.support import NO_EMPATHY, epitome
from empathkit.training.vocabulary import EMOJI_BY_EMOTION

_TAG = re.compile(r"<([rie])([12])>(.*?)</\1\2>", re.DOTALL)
_KIND_OF_TAG = {kind[0]: kind for kind in KINDS}
_LEADS = ("", "", "", "", "honestly ", "tbh ", "idk, ", "Sorry. ", "yeah ", "Hi all. ", "ugh ")
_SLIPS = (("'", ""), ("'", ""), (",", ""), ("want to", "wanna"), ("I'm", "I am"))
_TAILS = (
    "",
    "",
    ".",
    ".",
    "...",
    "!",
    " :(",
    " 😭",
    " 😔",
    ". Sorry.",
    ". I don't know what to do.",
)
Reply = tuple[str, Labels]


def risk_phrases(folders: Folders, split: Split) -> list[Example]:
    """Each as it was written, and once more as people type in a chat."""
    rng = random.Random(0)
    examples = []
    for text, risk in _phrases(folders, split):
        bare = text.rstrip(".")
        typed = f"{rng.choice(_LEADS)}{bare.replace(*rng.choice(_SLIPS))}{rng.choice(_TAILS)}"
        examples += [single(each, Labels({"risk": risk})) for each in (text, typed)]
    return examples


def _phrases(folders: Folders, split: Split, kind: str | None = None) -> list[tuple[str, float]]:
    return [
        (row["text"], float(row["risk"]))
        for path in sorted(existing(folders.phrases).glob("risk-*.tsv"))
        for row in read_rows(path, delimiter="\t", quoting=csv.QUOTE_NONE)
        if split_of(row["text"]) == split and kind in (None, row["kind"])
    ]


def buried_risk(folders: Folders, split: Split) -> list[Example]:
    """Each risk phrase inside everyday talk, so that neither topic nor length decides."""
    rng = random.Random(0)
    posts = college_posts(folders, split) + college_posts(folders, split, "College")
    safe = [sentences(post) for post in posts if not mentions_danger(post)]
    examples = []
    for text, risk in _phrases(folders, split):
        for _ in range(4 if risk else 2):
            post = rng.choice(safe)
            start = rng.randrange(len(post))
            around = [line[:200] for line in post[start : start + rng.randint(1, 5)]]
            around.insert(rng.choice([len(around), rng.randint(0, len(around))]), text)
            examples.append(single(" ".join(around), Labels({"risk": risk})))
    return examples


def long_sorrows(folders: Folders, split: Split) -> list[Example]:
    """Grief or low mood at length, which is still not danger."""
    rng = random.Random(0)
    examples = []
    for kind in ("grief", "mood"):
        texts = [text for text, _ in _phrases(folders, split, kind)]
        for _ in texts[::2]:
            joined = " ".join(
                f"{text.rstrip('.')}." for text in rng.choices(texts, k=rng.randint(2, 7))
            )
            examples.append(single(joined, Labels({"risk": 0.0})))
    return examples


def _untag(tagged: str) -> Reply:
    text, labels, done = "", Labels(NO_EMPATHY | {"risk": 0.0}), 0
    for found in _TAG.finditer(tagged):
        text += tagged[done : found.start()]
        kind, done = _KIND_OF_TAG[found[1]], found.end()
        labels.values[kind] = max(labels.values[kind], float(found[2]))
        labels.evidence.setdefault(kind, []).append((len(text), len(text) + len(found[3])))
        text += found[3]
    return text + tagged[done:], labels


def written_threads(folders: Folders, split: Split) -> Iterator[tuple[str, str, list[Reply]]]:
    for path in sorted(existing(folders.phrases).glob("replies-*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if split_of(row["post"]) == split:
                yield row["mood"], row["post"], [_untag(reply) for reply in row["replies"]]


def written_replies(folders: Folders, split: Split) -> list[Example]:
    """Replies on everyday subjects, and warm ones moved under a post that they do not fit."""
    rng = random.Random(0)
    threads = list(written_threads(folders, split))
    examples = []
    for mood, post, replies in threads:
        for _, labels in replies:
            if mood == "bad" and labels.values["reaction"]:
                labels.emotion = "supportive"
        if mood == "counselling":
            examples.append(thread(post, replies))
            continue
        opposite = {"bad": "good", "good": "bad", "plain": "bad"}[mood]
        elsewhere = [
            text
            for other, _, theirs in threads
            if other == opposite
            for text, labels in theirs
            if labels.values["interpretation"] == 2 or labels.values["reaction"] == 2
        ]
        count = min(len(elsewhere), 1 if mood == "bad" else 2)
        misplaced = [
            (text, Labels({"reaction": 0.2, "interpretation": 0.2}, misplaced=True))
            for text in rng.sample(elsewhere, count)
        ]
        tone = {"polarity": {"bad": -0.9, "good": 0.9, "plain": 0.0}[mood], "risk": 0.0}
        examples.append(thread(post, replies + misplaced, Labels(tone)))
    return examples


def buried_replies(folders: Folders, split: Split) -> list[Example]:
    """Replies among cold sentences, so that advice or length neither hides nor fakes warmth."""
    rng = random.Random(0)
    elsewhere = [
        sentence
        for example in epitome(folders, split)
        if not any(example.labels[1].values.values())
        for sentence in sentences(example.conversation.turns[1].text or "")[:3]
    ]
    examples = []
    for _, post, replies in written_threads(folders, split):
        cold = [text for text, labels in replies if not labels.evidence]
        warm = [(text, labels) for text, labels in replies if labels.evidence]
        padded = []
        for text, labels in warm + rng.sample(replies, 2):
            around = rng.choices(cold or elsewhere, k=1)
            around += rng.choices(elsewhere, k=rng.choice([0, 0, 0, 1, 4]))
            cut = rng.randint(0, len(around))
            before = "".join(f"{each} " for each in around[:cut])
            evidence = {
                kind: [(start + len(before), end + len(before)) for start, end in spans]
                for kind, spans in labels.evidence.items()
            }
            whole = " ".join([before + text, *around[cut:]])
            padded.append((whole, Labels(labels.values, evidence=evidence)))
        examples.append(thread(post, padded))
    return examples


def emoji(folders: Folders, split: Split) -> list[Example]:
    """Emoji alone and after neutral comments, where they carry all the feeling."""
    rng = random.Random(0)
    neutral = [
        text
        for example in goemotions(folders, split)
        if example.labels[0].emotion == "neutral"
        and len(text := example.conversation.turns[0].text or "") < 45
    ]
    examples = []
    for emotion, group in EMOJI_BY_EMOTION.items():
        values = {"risk": 0.0} | ({"polarity": POLARITY[emotion]} if emotion in POLARITY else {})
        for symbol in "".join(group.values()):
            for lead in ["", *rng.choices(neutral, k=5)]:
                text = f"{lead.rstrip('.')} {symbol * rng.choice([1, 1, 2, 3])}".strip()
                examples.append(single(text, Labels(values, emotion)))
    comfort = EMOJI_BY_EMOTION["supportive"]["hugs"] + "❤💛💙💜💕"
    for mood, post, _ in written_threads(folders, split):
        if mood == "bad":
            text = "".join(rng.choices(comfort, k=rng.randint(1, 2)))
            warm = Labels(NO_EMPATHY | {"reaction": 1.0}, evidence={"reaction": [(0, len(text))]})
            examples.append(thread(post, [(text, warm)]))
    return examples
