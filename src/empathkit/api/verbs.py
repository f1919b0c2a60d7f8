"""The Python verbs.

Each takes a path (or several), a list of message dicts, or a pandas or Polars frame. A frame comes
back as the same kind of frame, and anything else as a list of dicts.
"""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict, Unpack

from empathkit.api import jobs
from empathkit.api.articles import ArticleOptions
from empathkit.api.frames import library_of, to_frame
from empathkit.api.listener import Listener
from empathkit.api.reading import read_options
from empathkit.drafting import SERVER_SECONDS
from empathkit.formats.headers import column_plan
from empathkit.formats.record import DateOrder, ReadOptions
from empathkit.scoring.sensibility import Level


class Reading(TypedDict, total=False):
    """As the command line's options of the same names. `columns` maps ours to theirs."""

    format: str
    columns: Mapping[str, str]
    gap: str | timedelta
    dates: DateOrder
    sheet: str | int


def read(data: Any, **reading: Unpack[Reading]) -> Any:
    """A row per turn, with its ids and its round, but no scores."""
    options = read_options(**reading)
    return collect(jobs.read(data, options, Listener()), data, row_for_row=options)


def score(
    data: Any,
    *,
    model: str | Path = "fast",
    device: str = "cpu",
    articles: Any = None,
    ranked_articles: bool = False,
    ray: str | None = None,
    **reading: Unpack[Reading],
) -> Any:
    """A row per turn, with its scores. `model` is `fast` or a model folder.

    `articles` is a table of `article_id` and `text`, for one of Team Hawk's models.
    `device` is `cpu`, `cuda` or `cuda:N`. `ray` is a Ray cluster's address, or `local`.
    """
    options, about = read_options(**reading), ArticleOptions(articles, ranked_articles)
    job = jobs.score(data, options, Listener(), model=model, device=device, articles=about, ray=ray)
    return collect(job, data, row_for_row=options)


def reply(
    data: Any,
    *,
    n: int = 3,
    conversation: str | int | None = None,
    to: str | int | None = None,
    speaker: str | None = None,
    sensibility: Level | None = None,
    seed: int | None = None,
    limit: int | None = None,
    generator: str | Path | None = None,
    generator_model: str | None = None,
    generator_timeout: float = SERVER_SECONDS,
    device: str = "cpu",
    ray: str | None = None,
    **reading: Unpack[Reading],
) -> Any:
    """A row per draft, most urgent conversation first. `speaker` is the one who will send it."""
    from empathkit.api.replying import ReplyOptions

    name, turn, writer = (
        None if given is None else str(given) for given in (conversation, to, generator)
    )
    wanted = ReplyOptions(
        n,
        name,
        turn,
        speaker,
        sensibility,
        seed,
        limit,
        writer,
        generator_model,
        generator_timeout,
        device,
    )
    return collect(jobs.reply(data, read_options(**reading), Listener(), wanted, ray), data)


def evaluate(
    data: Any,
    gold: Mapping[str, str],
    *,
    model: str | Path | None = None,
    device: str = "cpu",
    articles: Any = None,
    ranked_articles: bool = False,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Any:
    """A row per score in `gold`, which maps each to the column of its labels."""
    options, about = read_options(**reading), ArticleOptions(articles, ranked_articles)
    job = jobs.evaluate(
        data, options, Listener(), gold=gold, model=model, device=device, seed=seed, articles=about
    )
    return collect(job, data)


def collect(
    starting: AbstractContextManager[jobs.Job], data: Any, row_for_row: ReadOptions | None = None
) -> Any:
    with starting as job:
        rows = list(job.rows)
    if not library_of(data):
        return rows
    own = (
        column_plan(list(map(str, data.columns)), row_for_row, "frame").extra
        if row_for_row
        else None
    )
    return to_frame(data, rows, job.columns, own)
