"""The pools with their teachers' labels, and the file that holds those. They are model-labelled."""

import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from empathkit.errors import EmpathkitError
from empathkit.scoring.evidence import clause_starts
from empathkit.scoring.measures import KINDS
from empathkit.scoring.model import digest_of
from empathkit.training.examples import GUESSED, Example, Guess, Labels, Split, thread
from empathkit.training.sets.contrasts import MISPLACED, topic
from empathkit.training.sets.files import Folders
from empathkit.training.sets.pools import POOLS
from empathkit.training.sets.swaps import retell

FORMAT_VERSION = "1"
_CURE = "`empathkit train recipes/teacher.toml --data DATA -o DATA/teachers`"
_SWAPPED_SHARE = 0.2


class Guessed(NamedTuple):
    """A teacher's guesses at many turns, in their order."""

    scores: NDArray[np.float16]
    clauses: NDArray[np.float16]


def _digest(pool: list[Example]) -> str:
    return digest_of([each.texts for each in pool])


def save_guesses(path: Path, pools: dict[str, list[Example]], guesses: dict[str, Guessed]) -> None:
    """The file holds no text: a digest ties each pool's rows to it."""
    arrays = {
        f"{name}/{part}": values
        for name, guessed in guesses.items()
        for part, values in guessed._asdict().items()
    }
    about = {"format": FORMAT_VERSION} | {name: _digest(pool) for name, pool in pools.items()}
    save_file(arrays, partial := path.with_suffix(".partial"), about)
    partial.replace(path)


def _mean_guesses(folder: Path, name: str, digest: str) -> Guessed:
    members = []
    for path in sorted(folder.glob("labels-*.safetensors")):
        with safe_open(path, "np") as file:
            if (file.metadata().get("format"), file.metadata().get(name)) != (
                FORMAT_VERSION,
                digest,
            ):
                raise EmpathkitError(f"{path}: it labels other text. Delete it, and run {_CURE}.")
            members.append([file.get_tensor(f"{name}/{part}") for part in Guessed._fields])
    if not members:
        raise EmpathkitError(f"{folder}: it has no teacher's labels. Run {_CURE} first.")
    return Guessed(*(np.mean(part, axis=0) for part in zip(*members, strict=True)))


@cache
def taught(name: str, folders: Folders, split: Split) -> list[Example]:
    if split != "train":
        return []
    pool = POOLS[name](folders)
    scores, marks = _mean_guesses(folders.data / "teachers", name, _digest(pool))
    turn = clause = 0
    for example in pool:
        for text, labels in zip(example.texts, example.labels, strict=True):
            end = clause + len(clause_starts(text))
            labels.guess = Guess(scores[turn].tobytes(), marks[clause:end].tobytes())
            turn, clause = turn + 1, end
    return pool


def taught_swaps(folders: Folders, split: Split) -> list[Example]:
    """A part of the pools retold about other people, with the labels of the first telling."""
    rng = random.Random(0)
    return [
        retell(example, rng)
        for name in ("dialogues", "chats", "replies", "danger")
        for example in taught(name, folders, split)
        if rng.random() < _SWAPPED_SHARE
    ]


def taught_moves(folders: Folders, split: Split) -> list[Example]:
    """As `moved_replies`, with every real reply that is warm and takes up its post."""
    rng = random.Random(0)
    pairs = [
        (example.texts[0], example.labels[0], text, labels)
        for name in ("reddit", "dialogues", "replies")
        for example in taught(name, folders, split)
        for text, labels, answers in zip(
            example.texts, example.labels, example.conversation.answers, strict=True
        )
        if answers == 0 and max(_there(labels)) > 0.5 and topic(text) & topic(example.texts[0])
    ]
    examples = []
    for post, post_labels, text, labels in pairs:
        other_post, _, other, at_home = rng.choice(pairs)
        if topic(post).isdisjoint(topic(other) & topic(other_post)):
            lower = (MISPLACED * _there(at_home)).tolist()
            moved = Labels(dict(zip(KINDS, lower, strict=True)), misplaced=True)
            examples.append(thread(post, [(text, labels), (other, moved)], post_labels))
    return examples


def _there(labels: Labels) -> NDArray[np.float16]:
    """The teacher's chance that each kind is there."""
    assert labels.guess
    return np.frombuffer(labels.guess.scores, np.float16)[GUESSED["levels"]][::2]
