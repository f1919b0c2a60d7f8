"""`corpus`: from any input to an MPED-style data set in a folder."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from empathkit.api.listener import Listener
from empathkit.api.reading import stored
from empathkit.api.scorers import load_scorer
from empathkit.api.scoring import batches
from empathkit.api.workers import Workers, check_cluster_device, workers_at
from empathkit.corpus import folder
from empathkit.corpus.card import data_card
from empathkit.corpus.filters import Tally
from empathkit.corpus.pipeline import Pipeline, Scored, Screened, score_each
from empathkit.corpus.speakers import Pseudonyms
from empathkit.corpus.splits import Repeats
from empathkit.corpus.statistics import Statistics
from empathkit.errors import EmpathkitError
from empathkit.formats.paths import expanded
from empathkit.formats.record import ReadOptions
from empathkit.formats.store import Store, scratch_database
from empathkit.formats.writers import staging
from empathkit.formats.writers.values import UnwritableError
from empathkit.scoring.scorer import Scorer


def build_corpus(
    data: Any,
    output: Path,
    reading: ReadOptions,
    listener: Listener,
    ray: str | None = None,
    device: str = "cpu",
    scorer: Scorer | None = None,
) -> None:
    check_cluster_device(ray, device)
    scorer = scorer or load_scorer("fast", device)
    target = expanded(output)
    with staging.reporting(str(output)):
        _check(target)  # a bad name is refused before any input is read
    with (
        workers_at(ray, listener) as workers,
        stored(data, reading, listener) as store,
        staging.reporting(str(output)),
    ):
        _check(target, store.paths)
        with staging.staged(target, folder=True) as draft:
            tally = _write(store, draft, scorer, listener, workers)
            _check(target)  # a long run gives it time to change
    listener.say(
        f"Wrote {output}: {tally.threads_kept:,} of {tally.threads_read:,} threads, with "
        f"{tally.turns_kept:,} turns. Its {folder.CARD} says what each filter removed."
    )


def _check(target: Path, inputs: Sequence[Path] = ()) -> None:
    if str(target) == "-":
        raise UnwritableError("a corpus cannot go to standard output. Name a folder with -o.")
    if not folder.is_replaceable(target):
        raise UnwritableError(
            "it exists and holds something other than a corpus. Name a new folder."
        )
    staging.check(target, inputs)


def _write(
    store: Store, draft: Path, scorer: Scorer, listener: Listener, workers: Workers
) -> Tally:
    pseudonyms = _pseudonyms(store, listener)
    with closing(scratch_database()) as database:
        pipeline, statistics = Pipeline(scorer, pseudonyms, Repeats(database)), Statistics(database)
        tally = pipeline.tally
        for screened, scored in _scored(store, pipeline, scorer, workers):
            listener.progress("Filtering and labelling", tally.turns_read, store.turns)
            if kept := pipeline.take(screened, scored):
                split, whole = kept
                for subset, thread in whole.subsets().items():
                    folder.append(draft, (subset, split), thread)
                    statistics.add((subset, split), thread)
    listener.progress("Filtering and labelling", store.turns, store.turns)
    if not tally.threads_kept:
        raise _nothing_left(store, tally)
    if empty := [" ".join(part) for part, each in statistics.parts.items() if not each.turns]:
        listener.warn(f"No thread fell in: {', '.join(empty)}.")
    label = scorer.config.label
    folder.finish(draft, data_card(tally, statistics.parts, label), label)
    return tally


def _scored(
    store: Store, pipeline: Pipeline, scorer: Scorer, workers: Workers
) -> Iterator[tuple[Screened, Scored]]:
    """Each thread, with scores if it passes the filters that need none."""
    tasks = (
        (screened, [each.to_score for each in screened if each.to_score])
        for batch in batches(store.threads())
        for screened in [[pipeline.screen(thread.conversation) for thread in batch]]
    )
    for screened, results in workers.map(partial(score_each, scorer), tasks):
        scores = iter(results)
        for each in screened:
            yield each, next(scores) if each.to_score else []


def _pseudonyms(store: Store, listener: Listener) -> Pseudonyms:
    """A pass of its own, since a turn can name someone who speaks only in a later thread."""
    pseudonyms, done = Pseudonyms(), 0
    for thread in store.threads():
        listener.progress("Numbering speakers", done, store.turns)
        pseudonyms.add(thread.conversation)
        done += len(thread.origins)
    return pseudonyms


def _nothing_left(store: Store, tally: Tally) -> EmpathkitError:
    names = ", ".join(account.name for account in store.accounts[:3])
    more = f" and {len(store.accounts) - 3:,} more" if len(store.accounts) > 3 else ""
    removed = f" Threads removed: {tally.removed_threads()}." if tally.threads else ""
    return EmpathkitError(
        f"{names}{more}: no thread is left for a corpus, of {tally.threads_read:,} read.{removed} "
        "Give threads in which someone seeks comfort and at least three others answer; a table "
        "needs speaker and conversation_id columns."
    )
