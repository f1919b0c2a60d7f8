"""`evaluate`: a row per score that the user has labels for."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from empathkit.api.articles import ArticleOptions, Articles
from empathkit.api.gold import gold_columns, kept_scores, thread_labels
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.api.scoring import scored_threads
from empathkit.errors import EmpathkitError
from empathkit.evaluation.agreement import agreement
from empathkit.evaluation.labels import parse_label
from empathkit.formats.columns import Columns, Row
from empathkit.formats.store import Store, Thread
from empathkit.scoring.measures import KINDS
from empathkit.scoring.scorer import Scores

AGREEMENT_COLUMNS: Columns = {
    **dict.fromkeys(["score", "column", "metric"], "text"),
    **dict.fromkeys(["value", "low", "high"], "number"),
    **dict.fromkeys(["turns", "conversations"], "integer"),
}
_Given = Iterator[tuple[Thread, Iterator[Mapping[str, float | None]]]]


def agreement_rows(
    store: Store, gold: Mapping[str, str], scored: _Given, seed: int, listener: Listener
) -> Iterator[Row]:
    columns = gold_columns(store, gold)
    labelled = dict.fromkeys(gold, 0)
    for thread in store.threads():  # a bad label is refused before any scoring
        for known in thread_labels(thread, columns):
            for score in known:
                labelled[score] += 1

    pairs: dict[str, list[tuple[float, float, int]]] = {score: [] for score in gold}
    groups: dict[str, int] = {}
    for thread, given in scored:
        group = thread.first_row
        if thread.origins[0] is None:  # pairs are scored apart, but resampled by their ids
            group = groups.setdefault(thread.conversation.conversation_id, group)
        for known, scores in zip(thread_labels(thread, columns), given, strict=True):
            for score, label in known.items():
                if (value := scores.get(score)) is not None:
                    pairs[score].append((label, value, group))

    for score, found in pairs.items():
        if not found:
            raise EmpathkitError(
                f'{store.accounts[0].name}: no row has both a label in "{gold[score]}" and a score '
                f"for {score}. Empathy toward another is scored only on turns that answer "
                "someone; for a sheet of pairs, add --column context=NAME."
            )
        if unscored := labelled[score] - len(found):
            listener.say(f"{score}: labelled turns left out for having no score: {unscored:,}.")
    for score, found in pairs.items():
        labels, values, conversations = np.array(found).T
        figures = agreement(score, labels, values, conversations, seed=abs(seed))
        yield {"score": score, "column": gold[score], **figures._asdict()}


def given_scores(
    store: Store,
    gold: Mapping[str, str],
    model: str | Path | None,
    device: str,
    articles: ArticleOptions,
    listener: Listener,
) -> tuple[_Given, list[Path]]:
    """The scores that `score` left in the table, unless there are none or a model is named.

    With them come the files of any articles.
    """
    names = list(gold_columns(store, gold))
    kept = {score: column for score, column in kept_scores(store).items() if score in names}
    if model is None and articles.table is None and len(kept) == len(names):
        listener.say("Using the scores that are in the table.")
        return ((thread, thread_labels(thread, kept)) for thread in store.threads()), []
    scorer = load_scorer(model or "fast", device, listener)
    for name in names:
        needed = KINDS if name == "support" else [name.removesuffix("_level")]
        if not set(needed) <= set(scorer.config.measures):
            raise EmpathkitError(
                f"--gold {name}={gold[name]}: the model {scorer.config.label} does not score "
                f"{name}. It gives: {', '.join(scorer.config.measures)}."
            )

    def numbers(scores: Scores) -> dict[str, float | None]:
        return {name: parse_label(name, getattr(scores, name), name) for name in names}

    about = Articles(articles, scorer, listener)
    scored = scored_threads(store, scorer.score, listener, about.threads(store))
    return ((thread, map(numbers, scores)) for thread, scores in scored), about.paths
