"""`read` and `score`: from a store of conversations to a row per turn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from empathkit.api.listener import Listener
from empathkit.api.workers import HERE, Spread
from empathkit.conversation import Conversation
from empathkit.formats.columns import TURN_COLUMNS, Columns, Row
from empathkit.formats.row_order import in_output_order
from empathkit.formats.store import Store, Thread
from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.scoring.scorer import Scores

SCORE_COLUMNS: Columns = {
    **dict.fromkeys([*RATINGS, *KINDS], "number"),
    **{f"{kind}_level": "integer" for kind in KINDS},
    "evidence": "evidence",
    "support": "number",
    "emotion": "text",
    "risk": "boolean",
    "note": "text",
}
Score = Callable[[Sequence[Conversation]], Iterator[Scores]]

_BATCH_TURNS = 512
_BATCH_CHARACTERS = 1_000_000


def own_columns(store: Store) -> Columns:
    columns: Columns = {}
    for account in store.accounts:
        for name, declared in account.columns.items():
            agrees = declared is not None and str(columns.get(name, declared)) == str(declared)
            columns[name] = declared if agrees else "own"
    return columns


def read_columns(store: Store) -> Columns:
    return TURN_COLUMNS | {"source": "text"} | own_columns(store)


def score_columns(store: Store) -> Columns:
    return TURN_COLUMNS | SCORE_COLUMNS | {"source": "text", "model": "text"} | own_columns(store)


def read_rows(store: Store) -> Iterator[Row]:
    blank = dict.fromkeys(read_columns(store))
    return in_output_order((thread, _turn_rows(thread, blank)) for thread in store.threads())


def score_rows(
    store: Store,
    threads: Iterable[Thread],
    score: Score,
    label: str,
    listener: Listener,
    spread: Spread,
) -> Iterator[Row]:
    blank = dict.fromkeys(score_columns(store)) | {"model": label}
    return in_output_order(
        (thread, _turn_rows(thread, blank, scores))
        for thread, scores in scored_threads(store, score, listener, threads, spread)
    )


def scored_threads(
    store: Store,
    score: Score,
    listener: Listener,
    threads: Iterable[Thread] | None = None,
    spread: Spread = HERE.map,
) -> Iterator[tuple[Thread, Iterator[Scores]]]:
    """Each thread with its scores, which must be used up before the next is asked for."""
    done = 0

    def counted(scores: Iterable[Scores], shown: Iterable[object]) -> Iterator[Scores]:
        nonlocal done
        for each, is_shown in zip(scores, shown, strict=True):
            done += is_shown is not None
            if done % 256 == 0:
                listener.progress("Scoring", done, store.turns)
            yield each

    tasks = (
        (batch, [thread.conversation for thread in batch])
        for batch in batches(store.threads() if threads is None else threads)
    )
    for batch, results in spread(score, tasks):
        origins = chain.from_iterable(thread.origins for thread in batch)
        scores = counted(results, origins)
        for thread in batch:
            yield thread, islice(scores, len(thread.origins))
    listener.progress("Scoring", done, done)


def batches(threads: Iterable[Thread]) -> Iterator[list[Thread]]:
    batch: list[Thread] = []
    turns = characters = 0
    for thread in threads:
        batch.append(thread)
        turns += len(thread.origins)
        characters += sum(len(turn.text or "") for turn in thread.conversation.turns)
        if turns >= _BATCH_TURNS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, turns, characters = [], 0, 0
    if batch:
        yield batch


def _turn_rows(
    thread: Thread, blank: Row, scores: Iterator[Scores] | None = None
) -> Iterator[tuple[int, Row]]:
    conversation = thread.conversation
    for turn, number, origin in zip(
        conversation.turns, conversation.rounds, thread.origins, strict=True
    ):
        scored = next(scores) if scores else None
        if origin is None:
            continue
        row = blank | {
            "conversation_id": conversation.conversation_id,
            "turn_id": turn.turn_id,
            "reply_to": turn.reply_to,
            "speaker": turn.speaker,
            "timestamp": turn.timestamp,
            "text": turn.text,
            "round": number,
            "source": origin.account.name,
        }
        if scored:
            row.update(score_fields(scored, turn.text or ""))
        if origin.extra:
            row.update(origin.extra)
        yield origin.row, row


def score_fields(scores: Scores, text: str) -> Row:
    fields = scores._asdict()
    fields["evidence"] = [
        {"kind": kind, "start": start, "end": end, "text": text[start:end]}
        for kind, start, end in scores.evidence
    ]
    return fields
