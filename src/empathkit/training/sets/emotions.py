"""GoEmotions and EmpatheticDialogues, under our ten emotions."""

import csv

from empathkit.scoring.measures import FINE_EMOTIONS
from empathkit.training.examples import Example, Labels, Split, single
from empathkit.training.sets.danger import presumed_safe
from empathkit.training.sets.files import Folders, existing, read_rows

# WASSA's openers are all greetings; these teach the polarity of a post that follows nothing.
POLARITY = {"happy": 0.8, "thankful": 0.8, "nervous": -0.8, "sad": -0.9, "angry": -0.9}


def goemotions(folders: Folders, split: Split) -> list[Example]:
    folder = folders.data / "goemotions"
    names = existing(folder / "emotions.txt").read_text(encoding="utf-8").split()
    rows = read_rows(
        folder / f"{'dev' if split == 'tune' else split}.tsv",
        delimiter="\t",
        quoting=csv.QUOTE_NONE,
        fieldnames=["text", "labels", "id"],
    )
    examples = []
    for row in rows:
        fine = tuple(f"goemotions/{names[int(number)]}" for number in row["labels"].split(","))
        emotions = {FINE_EMOTIONS[name] for name in fine}
        emotion = emotions.pop() if len(emotions) == 1 else None
        examples.append(single(row["text"], Labels(presumed_safe(row["text"]), emotion, fine)))
    return examples


def dialogue_rows(folders: Folders, split: Split) -> list[dict[str, str]]:
    path = folders.data / "empatheticdialogues" / f"{'valid' if split == 'tune' else split}.csv.gz"
    rows = read_rows(path, quoting=csv.QUOTE_NONE)
    return [row | {"utterance": row["utterance"].replace("_comma_", ",")} for row in rows]


def empatheticdialogues(folders: Folders, split: Split) -> list[Example]:
    """Each dialogue's opening turn, which tells of the emotion that it is labelled with."""
    examples = []
    for row in dialogue_rows(folders, split):
        fine = f"empatheticdialogues/{row['context']}"
        if row["utterance_idx"] != "1" or fine not in FINE_EMOTIONS:
            continue
        text, emotion = row["utterance"], FINE_EMOTIONS[fine]
        values = presumed_safe(text)
        if emotion in POLARITY:
            values["polarity"] = POLARITY[emotion]
        examples.append(single(text, Labels(values, emotion, (fine,))))
    return examples
