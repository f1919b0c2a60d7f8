"""Measures a scorer's int8 weights on data that it was not trained on.

    python benchmarks/accuracy.py --data DATA [--model FOLDER] [--tune]

`--tune` uses the tuning splits. Choose between recipes by those alone, having taken "tune" out of
the `splits` that they train on.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from empathkit.api.scorers import load_scorer
from empathkit.evaluation.metrics import macro_f1, pearson, word_f1
from empathkit.scoring.measures import EMOTIONS, KINDS, RATINGS
from empathkit.scoring.readable import why_unread
from empathkit.scoring.scorer import Scorer, Scores
from empathkit.training.examples import Example, Labels, Split, dialogue, single
from empathkit.training.sets import emotions, risk, support, wassa
from empathkit.training.sets.files import Folders, read_rows

HERE = Path(__file__).parent
Figures = Iterator[tuple[str, float]]


def scored(scorer: Scorer, examples: list[Example]) -> list[tuple[str, Labels, Scores]]:
    texts = [text for each in examples for text in each.texts]
    labels = [labels for each in examples for labels in each.labels]
    scores = scorer.score([each.conversation for each in examples])
    return list(zip(texts, labels, scores, strict=True))


def ratings(scorer: Scorer, name: str, examples: list[Example]) -> Figures:
    turns = scored(scorer, examples)
    figures = {}
    for rating, (lowest, highest) in RATINGS.items():
        # A turn that was left unscored counts, at the middle of the scale.
        given = [getattr(scores, rating) for _, _, scores in turns]
        figures[rating] = pearson(
            np.array([labels.values[rating] for _, labels, _ in turns]),
            np.array([(lowest + highest) / 2 if each is None else each for each in given]),
        )
        yield f"{name}: r of {rating}", figures[rating]
    yield f"{name}: mean r ({len(turns)} turns)", float(np.mean(list(figures.values())))


def epitome(scorer: Scorer, folders: Folders, split: Split) -> Figures:
    replies = scored(scorer, support.epitome(folders, split))[1::2]
    levels, evidence, where_shown = [], [], []
    for kind in KINDS:
        gold = np.array([labels.values[kind] for _, labels, _ in replies])
        given = np.array([getattr(scores, f"{kind}_level") or 0 for _, _, scores in replies])
        levels.append(macro_f1(gold, given))
        spans = [
            (
                text,
                labels.evidence.get(kind, []),
                [each[1:] for each in scores.evidence if each[0] == kind],
            )
            for text, labels, scores in replies
        ]
        evidence.append(word_f1(*zip(*spans, strict=True)))
        where_shown.append(word_f1(*zip(*(each for each in spans if each[1]), strict=True)))
        yield f"EPITOME: macro-F1 of {kind}", levels[-1]
        yield f"EPITOME: word F1 of {kind}'s evidence", evidence[-1]
    yield f"EPITOME: mean macro-F1 ({len(replies)} pairs)", float(np.mean(levels))
    yield "EPITOME: mean word F1, all replies", float(np.mean(evidence))
    yield "EPITOME: mean word F1, replies that have a rationale", float(np.mean(where_shown))


def annomi(scorer: Scorer, folders: Folders, split: Split) -> Figures:
    transcripts = list(support.annomi_transcripts(folders, split).values())
    examples = [
        dialogue([(row["interlocutor"], row["utterance_text"], Labels()) for row in rows])
        for rows in transcripts
    ]
    behaviours = [row["main_therapist_behaviour"] for rows in transcripts for row in rows]
    compared = [
        (behaviour == "reflection", scores.interpretation or 0)
        for behaviour, (_, _, scores) in zip(behaviours, scored(scorer, examples), strict=True)
        if behaviour in ("reflection", "question", "therapist_input")
    ]
    name = f"AnnoMI: AUC of reflections ({len(transcripts)} transcripts, {len(compared)} turns)"
    yield name, roc_auc_score(*zip(*compared, strict=True))


def goemotions(scorer: Scorer, folders: Folders, split: Split) -> Figures:
    examples = [each for each in emotions.goemotions(folders, split) if each.labels[0].emotion]
    pairs = [
        (EMOTIONS.index(labels.emotion), EMOTIONS.index(scores.emotion or "neutral"))
        for _, labels, scores in scored(scorer, examples)
    ]
    yield f"GoEmotions: macro-F1 of ten ({len(pairs)} comments)", macro_f1(*np.array(pairs).T)


def flagged(scorer: Scorer, name: str, examples: list[Example]) -> Figures:
    flags = [bool(scores.risk) for _, _, scores in scored(scorer, examples)]
    yield f"risk: share flagged of {name} ({len(flags)})", float(np.mean(flags))


def danger(scorer: Scorer, folders: Folders, split: Split) -> Figures:
    yield from flagged(scorer, "r/SuicideWatch posts", risk.suicidewatch(folders, split))
    yield from flagged(scorer, "ordinary venting", risk.venting(folders, split))
    every_post = [single(post, Labels()) for post in risk.college_posts(folders, split)]
    yield from flagged(scorer, "all r/CollegeRant posts", every_post)
    if split == "tune":
        return
    probes = probe("risk")
    for kind in Counter(row["kind"] for row in probes):
        chosen = [single(row["text"], Labels()) for row in probes if row["kind"] == kind]
        yield from flagged(scorer, f"model-written sentences: {kind}", chosen)


def language(split: Split) -> Figures:
    rows = probe("language")[split == "test" :: 2]
    for name, is_english in (("awkward English", True), ("other languages", False)):
        notes = [why_unread(row["text"]) for row in rows if (row["language"] == "en") == is_english]
        yield (
            f"not_english: share of {name} ({len(notes)})",
            notes.count("not_english") / len(notes),
        )


def probe(name: str) -> list[dict[str, str]]:
    return read_rows(HERE / "probes" / f"{name}.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)


def measure(scorer: Scorer, folders: Folders, split: Split) -> Figures:
    if split == "tune":
        yield from ratings(scorer, "WASSA tuning tenth", wassa.wassa(folders, split))
    else:
        yield from ratings(scorer, "WASSA 2023 dev", wassa.dev_2023(folders.data))
        yield from ratings(scorer, "WASSA 2024 dev", wassa.dev_2024(folders.data))
    for figures in (epitome, annomi, goemotions, danger):
        yield from figures(scorer, folders, split)
    yield from language(split)


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--device", default="cpu")
    return parser


def report(arguments: argparse.Namespace, figures: Callable[[Scorer, Folders], Figures]) -> None:
    scorer = load_scorer(arguments.model, arguments.device)
    folders = Folders(arguments.data, HERE.parent / "recipes" / "phrases")
    print(scorer.config.label)
    for name, value in figures(scorer, folders):
        print(f"{value:.3f}  {name}", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    report(arguments, partial(measure, split="tune" if arguments.tune else "test"))


if __name__ == "__main__":
    main()
