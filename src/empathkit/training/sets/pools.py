"""Text for a teacher to label. All of it comes from the training splits."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from empathkit.conversation import DELETED, Conversation, Turn
from empathkit.training.examples import Example, Labels, Split, dialogue, single, split_of
from empathkit.training.sets import contrasts, emotions, invented, risk, support, wassa, written
from empathkit.training.sets.files import Folders, read_rows

_Reader = Callable[[Folders, Split], list[Example]]
_POST_WORDS, _COMMENT_WORDS = 180, 90
_THREAD_COMMENTS, _BRANCH_COMMENTS = 16, 4


def _cut(text: str, words: int) -> str:
    return " ".join(text.strip().split(" ")[:words])


def reddit(folders: Folders) -> list[Example]:
    """Students' threads: the post, and the start of its first branches."""
    examples = []
    for forum in risk.FORUMS:
        for post in risk.college_threads(folders.data, forum):
            if risk.college_split(post["sid"]) == "train":
                text = _cut(f"{post['title:']}\n\n{post['text']}", _POST_WORDS)
                comments = [
                    turn
                    for key, comment in post.get("comments", {}).items()
                    for turn in islice(_branch(key, comment, "post"), _BRANCH_COMMENTS)
                ]
                opener = Turn("post", text, post["author"])
                turns = [opener, *comments[:_THREAD_COMMENTS]]
                examples.append(Example(Conversation.link("", turns), [Labels() for _ in turns]))
    return examples


def _branch(key: str, comment: dict[str, Any], parent: str) -> Iterator[Turn]:
    text = _cut(comment["text"], _COMMENT_WORDS)
    if text and text not in DELETED:
        yield Turn(key, text, comment["author"], parent)
        for name, reply in comment.get("replies", {}).items():
            yield from _branch(name, reply, key)


def dialogues(folders: Folders) -> list[Example]:
    """EmpatheticDialogues whole, with the listener's turns."""
    chats: dict[str, list[tuple[str, str, Labels]]] = {}
    for row in emotions.dialogue_rows(folders, "train"):
        turn = str(int(row["utterance_idx"]) % 2), _cut(row["utterance"], _COMMENT_WORDS), Labels()
        chats.setdefault(row["conv_id"], []).append(turn)
    return list(map(dialogue, chats.values()))


def crisis_forums(folders: Folders) -> list[Example]:
    """Posts and comments of people in danger, of people who are low, and of those who help them."""
    texts = [text for text, _ in risk.sdcnl_posts(folders, "train")]
    texts += [
        post
        for row in read_rows(folders.data / "risk" / "500_Reddit_users_posts_labels.csv")
        if split_of(row["User"]) == "train"
        for post in risk.user_posts(row["Post"])
    ]
    rng = random.Random(0)
    passages = [
        " ".join(said[at : at + rng.randint(1, 3)])
        for said in map(risk.sentences, texts)
        for at in rng.sample(range(len(said)), min(len(said) // 3, 8))
    ]
    return [single(_cut(text, _POST_WORDS), Labels()) for text in texts + passages if text.strip()]


def remixed(readers: dict[_Reader, int], folders: Folders) -> list[Example]:
    """Each set as it is, and so many times more with its turns cut and spliced.

    The sets are small, and a student that saw only them would learn little of the teacher.
    """
    rng, pool = random.Random(0), []
    for read, times in readers.items():
        examples = read(folders, "train")
        # Openers and later turns are of different kinds, and are mixed with their own.
        openers = [each.texts[0] for each in examples]
        later = [text for each in examples for text in each.texts[1:]]
        for example in examples:
            turns = example.conversation.turns
            pool.append(_like(example, turns))
            for _ in range(times):
                mixed = [
                    replace(
                        turn, text=_mix(turn.text or "", rng.choice(later if at else openers), rng)
                    )
                    for at, turn in enumerate(turns)
                ]
                pool.append(_like(example, mixed))
    return pool


def _like(example: Example, turns: list[Turn]) -> Example:
    labels = [Labels(misplaced=each.misplaced) for each in example.labels]
    return Example(Conversation.link("", turns), labels)


def _mix(text: str, other: str, rng: random.Random) -> str:
    words, other_words = text.split(), other.split()
    said, also = risk.sentences(text) or [text], rng.choice(risk.sentences(other) or [other])
    cut, at = rng.random(), rng.randint(0, len(said))
    match rng.randrange(5):
        case 0:
            parts = [word for word in words if rng.random() > 0.15]
        case 1:
            parts = words[: round(cut * len(words))] + other_words[round(cut * len(other_words)) :]
        case 2:
            parts = [*said[:at], also, *said[at:]]
        case 3:
            parts = [*said[:at], also, *said[at + 1 :]]
        case _:
            parts = rng.sample(said, rng.randint(1, len(said)))
    return _cut(" ".join(parts) or text, _POST_WORDS)


POOLS: dict[str, Callable[[Folders], list[Example]]] = {
    "reddit": reddit,
    "dialogues": dialogues,
    "crisis_forums": crisis_forums,
    "chats": partial(remixed, {wassa.wassa: 12}),
    "comments": partial(remixed, {emotions.goemotions: 2, support.claff: 0}),
    "replies": partial(
        remixed,
        {
            support.epitome: 7,
            support.esconv: 1,
            support.annomi: 2,
            written.written_replies: 3,
            invented.specific_replies: 1,
            contrasts.hollow_replies: 0,
        },
    ),
    "danger": partial(
        remixed,
        {risk.stated_danger: 2, risk.venting: 1, risk.hard_times: 1, written.risk_phrases: 4},
    ),
}
