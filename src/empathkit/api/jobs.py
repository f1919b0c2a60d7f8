"""Each verb as a job: its columns at once, and its rows as they are asked for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from empathkit.api import scoring
from empathkit.api.articles import NO_ARTICLES, ArticleOptions, Articles
from empathkit.api.extras import require_extra
from empathkit.api.listener import Listener
from empathkit.api.reading import stored
from empathkit.api.scorers import load_scorer
from empathkit.api.workers import Spread, check_cluster_device, workers_at
from empathkit.formats.columns import Columns, Row
from empathkit.formats.record import ReadOptions
from empathkit.scoring.runtime import check_runtime

if TYPE_CHECKING:
    from empathkit.api.replying import ReplyOptions

# A run over less text than this is done again sooner than it would be missed.
_JOURNAL_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Job:
    columns: Columns
    rows: Iterator[Row]
    inputs: list[Path]
    # What an output has to hold, where that is known beforehand.
    most_rows: int = 0
    longest_text: int = 0


@contextmanager
def read(data: Any, reading: ReadOptions, listener: Listener) -> Iterator[Job]:
    with stored(data, reading, listener) as store:
        yield Job(scoring.read_columns(store), scoring.read_rows(store), store.paths, store.turns)


@contextmanager
def score(
    data: Any,
    reading: ReadOptions,
    listener: Listener,
    *,
    model: str | Path,
    device: str = "cpu",
    articles: ArticleOptions = NO_ARTICLES,
    output: Path | None = None,
    ray: str | None = None,
) -> Iterator[Job]:
    """A long run toward an `output` goes on from where the last one toward it stopped."""
    check_cluster_device(ray, device)
    scorer = load_scorer(model, device, listener)
    about = Articles(articles, scorer, listener)
    with workers_at(ray, listener) as workers, stored(data, reading, listener) as store:
        threads, paths = about.threads(store), store.paths + about.paths

        def job(spread: Spread) -> Job:
            label = scorer.config.label
            rows = scoring.score_rows(store, threads, scorer.score, label, listener, spread)
            return Job(scoring.score_columns(store), rows, paths, store.turns, store.longest_text)

        if output is None or store.characters < _JOURNAL_CHARACTERS:
            yield job(workers.map)
        else:
            from empathkit.api.journal import journalled

            with journalled(scorer, output, listener, workers.map) as resumable:
                yield job(resumable)


@contextmanager
def reply(
    data: Any,
    reading: ReadOptions,
    listener: Listener,
    options: ReplyOptions,
    ray: str | None = None,
) -> Iterator[Job]:
    require_extra("reply")
    from empathkit.api.generators import check_generator_device
    from empathkit.api.replying import REPLY_COLUMNS, reply_rows

    check_cluster_device(ray, options.device)
    scorer = load_scorer("fast", options.device)
    check_generator_device(options.generator, options.device)
    with workers_at(ray, listener) as workers, stored(data, reading, listener) as store:
        yield Job(REPLY_COLUMNS, reply_rows(store, scorer, options, listener, workers), store.paths)


@contextmanager
def evaluate(
    data: Any,
    reading: ReadOptions,
    listener: Listener,
    *,
    gold: Mapping[str, str],
    model: str | Path | None,
    seed: int,
    device: str = "cpu",
    articles: ArticleOptions = NO_ARTICLES,
) -> Iterator[Job]:
    from empathkit.api.evaluating import AGREEMENT_COLUMNS, agreement_rows, given_scores

    check_runtime(device)  # even if the table turns out to hold its scores
    with stored(data, reading, listener) as store:
        given, paths = given_scores(store, gold, model, device, articles, listener)
        rows = agreement_rows(store, gold, given, seed, listener)
        yield Job(AGREEMENT_COLUMNS, rows, store.paths + paths)
