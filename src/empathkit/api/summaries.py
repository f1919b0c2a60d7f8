"""`threads` and `speakers`, as jobs and as Python verbs."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Unpack

from empathkit.api.jobs import Job
from empathkit.api.listener import Listener
from empathkit.api.reading import read_options, stored
from empathkit.api.scorers import load_scorer
from empathkit.api.scoring import scored_threads
from empathkit.api.verbs import Reading, collect
from empathkit.conversation import Conversation
from empathkit.formats.columns import Columns, Row
from empathkit.formats.record import ReadOptions
from empathkit.formats.store import Store, scratch_database
from empathkit.scoring.measures import KINDS
from empathkit.scoring.scorer import Scorer, Scores
from empathkit.scoring.speakers import SPEAKER_COLUMNS, SpeakerTally, speaker_rows
from empathkit.scoring.threads import THREAD_COLUMNS, thread_row

_ORIGIN_COLUMNS: Columns = {"source": "text", "model": "text"}
_Scored = tuple[Conversation, list[Scores], Row]  # the row holds the origin columns


def threads(
    data: Any, *, model: str | Path = "fast", device: str = "cpu", **reading: Unpack[Reading]
) -> Any:
    """A row per conversation, most urgent first."""
    job = threads_job(data, read_options(**reading), Listener(), model=model, device=device)
    return collect(job, data)


def speakers(
    data: Any,
    *,
    across_conversations: bool = False,
    model: str | Path = "fast",
    device: str = "cpu",
    **reading: Unpack[Reading],
) -> Any:
    """A row per speaker of each conversation, or with `across_conversations` a row per name."""
    options = read_options(**reading)
    job = speakers_job(
        data,
        options,
        Listener(),
        model=model,
        device=device,
        across_conversations=across_conversations,
    )
    return collect(job, data)


@contextmanager
def threads_job(
    data: Any, reading: ReadOptions, listener: Listener, *, model: str | Path, device: str = "cpu"
) -> Iterator[Job]:
    scorer = load_scorer(model, device, listener)
    if missing := _missing(scorer, ["risk", "polarity", "intensity", *KINDS]):
        listener.warn(f"{missing} Conversations that it cannot judge are marked unread.")
    with stored(data, reading, listener) as store:
        rows = _most_urgent_first(_scored(store, scorer, listener))
        yield Job(THREAD_COLUMNS | _ORIGIN_COLUMNS, rows, store.paths)


@contextmanager
def speakers_job(
    data: Any,
    reading: ReadOptions,
    listener: Listener,
    *,
    model: str | Path,
    device: str = "cpu",
    across_conversations: bool = False,
) -> Iterator[Job]:
    scorer = load_scorer(model, device, listener)
    if missing := _missing(scorer, ["empathy", "polarity", *KINDS]):
        listener.warn(f"{missing} The columns that depend on that are empty.")
    with stored(data, reading, listener) as store:
        scored = _scored(store, scorer, listener)
        rows = _each_name(scored, listener) if across_conversations else _each_speaker(scored)
        yield Job(SPEAKER_COLUMNS | _ORIGIN_COLUMNS, _warn_if_none(rows, listener), store.paths)


def _missing(scorer: Scorer, needed: list[str]) -> str | None:
    names = ", ".join(name for name in needed if name not in scorer.config.measures)
    return f"The model {scorer.config.label} does not score {names}." if names else None


def _scored(store: Store, scorer: Scorer, listener: Listener) -> Iterator[_Scored]:
    label = scorer.config.label
    for thread, scores in scored_threads(store, scorer.score, listener):
        # One conversation's scores are held at a time, less their evidence, which is the bulk.
        held = [each._replace(evidence=()) for each in scores]
        yield thread.conversation, held, {"source": thread.account.name, "model": label}


def _most_urgent_first(scored: Iterable[_Scored]) -> Iterator[Row]:
    """The rows hold text, and may be millions, so they are sorted on disk."""
    with closing(scratch_database()) as queue:
        queue.execute("CREATE TABLE queue(status, strength, row)")
        for conversation, scores, origin in scored:
            urgency, row = thread_row(conversation, scores)
            queue.execute(
                "INSERT INTO queue VALUES (?, ?, ?)", [*urgency, pickle.dumps(row | origin)]
            )
        for (row,) in queue.execute("SELECT row FROM queue ORDER BY status, strength, rowid"):
            yield pickle.loads(row)


def _each_speaker(scored: Iterable[_Scored]) -> Iterator[Row]:
    for conversation, scores, origin in scored:
        yield from (row | origin for row in speaker_rows(conversation, scores))


def _each_name(scored: Iterable[_Scored], listener: Listener) -> Iterator[Row]:
    """A name is one person in every input, since transcripts often come a file to a session."""
    tally = SpeakerTally()
    origins: dict[str | None, Row] = {}
    for conversation, scores, origin in scored:
        tally.add(conversation, scores)
        several = origin | {"source": None}
        for name in {turn.person for turn in conversation.turns} - {None}:
            if origins.setdefault(name, origin) != origin:
                origins[name] = several
    if joined := sum(origin["source"] is None for origin in origins.values()):
        listener.warn(
            f"Names found in more than one input, each taken to be one person: {joined:,}. "
            "If they are different people, give the inputs one at a time."
        )
    yield from (row | origins[row["speaker"]] for row in tally.rows())


def _warn_if_none(rows: Iterator[Row], listener: Listener) -> Iterator[Row]:
    if first := next(rows, None):
        yield first
        yield from rows
    else:
        listener.warn(
            "No turn has a known speaker, so there are no rows. If a column holds their names, "
            "give it with --column speaker=NAME."
        )
