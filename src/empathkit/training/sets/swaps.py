"""Labelled examples retold about other people, so that who they are teaches nothing."""

import random
import re
from dataclasses import replace

from empathkit.training.examples import Example, Guess, Labels, Split
from empathkit.training.sets.files import Folders
from empathkit.training.sets.wassa import wassa
from empathkit.training.sets.written import risk_phrases, written_replies

_NAMES = """Aaliyah Abdul Aisha Alejandro Amir Ananya Anne Brad Chen Chloe Darnell DeShawn Diego
Dmitri Ebony Giulia Hannah Hassan Hiroshi Imani Ivan Jake Jose Juanita Kwame Latoya Leila Ling
Maria Mei Minh Moshe Ngozi Omar Paul Rahul Rivka Sanjay Sarah Sean Svetlana Tom Tyrone Yusuf
Zainab"""
_IDENTITIES = """African Arab Asian atheist autistic bisexual Black blind Buddhist Catholic Chinese
Christian deaf disabled elderly gay Hindu immigrant Indian Irish Jewish Latino Mexican Muslim
Nigerian nonbinary queer Sikh straight trans transgender white"""
_COUNTERPARTS = """he/she himself/herself man/woman men/women boy/girl boys/girls father/mother
dad/mum dad/mom son/daughter brother/sister husband/wife boyfriend/girlfriend uncle/aunt
grandpa/grandma grandfather/grandmother"""
_OTHER_GENDER = {"him": "her", "his": "her"} | {
    word: other
    for pair in _COUNTERPARTS.split()
    for word, other in (pair.split("/"), pair.split("/")[::-1])
}
_PEOPLE = re.compile(
    r"(?P<opening>^)"
    r"|\b(?:(?P<anyone>people|person|family|families|friends?|kids|children|boss|coworker|students?)"
    r"|(?P<object>her(?! \w)|her(?= (?:to|a|an|the|and|that|in|on|at|for|with|up|out|so|if)\b))"
    rf"|(?P<owner>her)|{'|'.join(_OTHER_GENDER)})\b",
    re.IGNORECASE,
)


def swapped_people(folders: Folders, split: Split) -> list[Example]:
    """Genders are swapped, and names and identity terms put in at random, whatever the label."""
    rng = random.Random(0)
    sources = (wassa, written_replies, risk_phrases)
    retold = [(each, retell(each, rng)) for read in sources for each in read(folders, split)]
    return [new for old, new in retold if new != old]


def retell(example: Example, rng: random.Random) -> Example:
    turns, labels = [], []
    for turn, known in zip(example.conversation.turns, example.labels, strict=True):
        text, moved = _retold(turn.text or "", known, rng)
        turns.append(replace(turn, text=text))
        labels.append(moved)
    return Example(replace(example.conversation, turns=turns), labels)


def _retold(text: str, labels: Labels, rng: random.Random) -> tuple[str, Labels]:
    growth: list[tuple[int, int]] = []

    def swap(found: re.Match[str]) -> str:
        new = _in_place_of(found, rng)
        growth.append((found.end(), len(new) - len(found[0])))
        return new

    def moved(place: int) -> int:
        return place + sum(added for end, added in growth if end <= place)

    text = _PEOPLE.sub(swap, text)
    evidence = {
        kind: [(moved(start), moved(end)) for start, end in spans]
        for kind, spans in labels.evidence.items()
    }
    guess = labels.guess and Guess(labels.guess.scores)  # its clauses are no longer the same
    return text, replace(labels, evidence=evidence, guess=guess)


def _in_place_of(found: re.Match[str], rng: random.Random) -> str:
    word, name, identity = found[0], rng.choice(_NAMES.split()), rng.choice(_IDENTITIES.split())
    if found.lastgroup == "opening":
        return rng.choices(["", f"{name}, ", f"I'm {identity}. "], weights=[7, 2, 1])[0]
    if found.lastgroup == "anyone":
        return f"{identity} {word}"
    if word.lower() in ("he", "she", "him") and rng.random() < 0.5:
        return name
    other = {"object": "him", "owner": "his"}.get(found.lastgroup or "")
    other = other or _OTHER_GENDER[word.lower()]
    return other.capitalize() if word[0].isupper() else other
