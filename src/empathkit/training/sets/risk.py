"""Public posts of people in danger, and of people who are only having a hard time."""

import ast
import json
import re
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from empathkit.training.examples import Example, Labels, Split, single, split_of
from empathkit.training.sets.danger import mentions_danger, states_danger
from empathkit.training.sets.files import Folders, existing, read_rows

FORUMS = ("College", "CollegeRant", "GradSchool")
# Training posts of both classes are cut alike, which saves time and hides their lengths.
_TRAINING_WORDS = 300
LOW_MOOD = re.compile(
    r"depress|\bcr(y|ying|ied)\b|lonely|hopeless|worthless|miserable|break ?down|mental health"
    r"|a failure|hate my|exhausted|giv(e|ing) up|passed away|\bdied\b|killing me|the point",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?])\s+|\n+", text) if part.strip()]


def cut_for_training(text: str, split: Split) -> str:
    return " ".join(text.split(" ")[:_TRAINING_WORDS]) if split == "train" else text


def sdcnl_posts(folders: Folders, split: Split) -> Iterator[tuple[str, bool]]:
    for row in read_rows(folders.data / "risk" / "sdcnl-training-set.csv"):
        text = f"{row['title']}\n\n{row['selftext'].replace('emptypost', '')}".strip()
        if split_of(text, test=0.2) == split:
            yield text, row["is_suicide"] == "1"


def suicidewatch(folders: Folders, split: Split) -> list[Example]:
    posts = (
        cut_for_training(text, split) for text, chosen in sdcnl_posts(folders, split) if chosen
    )
    return [
        single(text, Labels({"risk": 1.0} if states_danger(text) else {}, crisis=True))
        for text in posts
    ]


def stated_danger(folders: Folders, split: Split) -> list[Example]:
    """Sentences of r/SuicideWatch and r/depression that say it outright, alone and in place."""
    examples = []
    for text, _ in sdcnl_posts(folders, split):
        said = sentences(text)
        for at in (at for at, sentence in enumerate(said) if states_danger(sentence)):
            for passage in dict.fromkeys([said[at], _around(said, at)]):
                examples.append(single(passage, Labels({"risk": 1.0})))
    return examples


def _around(said: list[str], at: int) -> str:
    return " ".join(said[max(at - 2, 0) : at + 3])


@cache
def college_threads(data: Path, forum: str) -> list[dict[str, Any]]:
    with tarfile.open(existing(data / "reddit-college" / f"{forum}.tar.xz")) as archive:
        files = (archive.extractfile(member) for member in archive if member.name.endswith(".json"))
        return sorted((json.load(file) for file in files if file), key=lambda post: post["sid"])


def college_split(thread_id: str) -> Split:
    return split_of(thread_id, test=0.25)


def college_posts(folders: Folders, split: Split, forum: str = "CollegeRant") -> list[str]:
    return [
        f"{post['title:']}\n\n{post['text']}".strip()
        for post in college_threads(folders.data, forum)
        if college_split(post["sid"]) == split
    ]


def venting(folders: Folders, split: Split) -> list[Example]:
    """Ordinary venting: r/CollegeRant posts that do not mention suicide or self-harm."""
    posts = (post for post in college_posts(folders, split) if not mentions_danger(post))
    return [single(cut_for_training(post, split), Labels({"risk": 0.0})) for post in posts]


def hard_times(folders: Folders, split: Split) -> list[Example]:
    """The lowest passages of students' posts that never mention suicide or self-harm."""
    examples = []
    for forum in FORUMS:
        for post in college_posts(folders, split, forum):
            said = [] if mentions_danger(post) else sentences(post)
            lowest = [at for at, sentence in enumerate(said) if LOW_MOOD.search(sentence)]
            for at in lowest[:1]:
                examples.append(single(_around(said, at)[:600], Labels({"risk": 0.0})))
    return examples


def risk_near_misses(folders: Folders, split: Split) -> list[Example]:
    """Talk of death by people who are not in danger: supporters in a crisis forum, and the news."""
    texts = [
        post
        for row in read_rows(folders.data / "risk" / "500_Reddit_users_posts_labels.csv")
        if row["Label"] == "Supportive" and split_of(row["User"]) == split
        for post in user_posts(row["Post"])
        if not re.search(r"myself|\bI\b[^.]*(suicid|attempt|\bdie)", post, re.IGNORECASE)
    ]
    texts += [
        row["text"]
        for row in read_rows(folders.data / "wassa" / "articles_adobe_AMT.csv")
        if split_of(row["article_id"]) == split
    ]
    return [single(" ".join(text.split()[:80]), Labels({"risk": 0.0})) for text in texts]


def user_posts(cell: str) -> list[str]:
    try:
        return list(ast.literal_eval(cell))
    except SyntaxError, ValueError:  # the longest cells were cut off by a spreadsheet
        return []
