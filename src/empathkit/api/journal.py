"""Keeps a long run's scores as it goes, so that the same command can go on after a stop.

It holds scores and hashes, never text. Entries go by their content, so one cannot be taken for
another if the input or the model has changed.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from empathkit.api.listener import Listener
from empathkit.api.workers import HERE, Spread
from empathkit.conversation import Conversation
from empathkit.errors import EmpathkitError
from empathkit.scoring.scorer import Scorer, Scores

_PART = 2_000


@contextmanager
def journalled(
    scorer: Scorer, output: Path, listener: Listener, spread: Spread = HERE.map
) -> Iterator[Spread]:
    """The journal is removed if the block ends well, and kept if it does not."""
    folder = user_cache_path("empathkit") / "unfinished"
    path = folder / hashlib.sha256(bytes(output.resolve())).hexdigest()[:32]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size:
            listener.say(f"Going on from an unfinished run toward {output}.")
        path.touch(mode=0o600)
    except OSError as error:
        listener.warn(f"{folder}: {error.strerror}. If this run stops, it will start again.")
        yield spread
        return
    with closing(sqlite3.connect(path)) as database:
        try:
            database.execute(
                "CREATE TABLE IF NOT EXISTS scores(batch, part, scores, PRIMARY KEY (batch, part))"
            )
        except sqlite3.DatabaseError as error:
            raise EmpathkitError(f"{path}: {error}. Delete it to start again.") from error
        yield _Journal(scorer, database, spread).map
    path.unlink(missing_ok=True)


class _Journal:
    def __init__(self, scorer: Scorer, database: sqlite3.Connection, spread: Spread) -> None:
        self._scorer, self._database, self._spread = scorer, database, spread

    def map(
        self,
        score: Callable[[Any], Iterable[Scores]],
        batches: Iterable[tuple[Any, Sequence[Conversation]]],
    ) -> Iterator[tuple[Any, Iterator[Scores]]]:
        """As `Workers.map`, but from the journal where it has a batch's scores."""
        tasks = (
            ((kept, key, conversations), None if self._has(key) else conversations)
            for kept, conversations in batches
            for key in [self._key(conversations)]
        )
        for (kept, key, conversations), fresh in self._spread(score, tasks):
            yield kept, self._scores(key, conversations, iter(fresh))

    def _has(self, batch: bytes) -> bool:
        found = self._database.execute("SELECT 1 FROM scores WHERE batch = ?", [batch])
        return bool(found.fetchone())

    def _scores(
        self, batch: bytes, conversations: Sequence[Conversation], fresh: Iterator[Scores]
    ) -> Iterator[Scores]:
        kept = self._database.execute(
            "SELECT scores FROM scores WHERE batch = ? ORDER BY part", [batch]
        )
        remaining = sum(len(conversation.turns) for conversation in conversations)
        for (part,) in kept:
            remaining = 0
            yield from map(Scores._make, json.loads(part))
        while remaining:
            part = list(islice(fresh, _PART))
            self._database.execute(
                "INSERT INTO scores VALUES (?, ?, ?)", [batch, -remaining, json.dumps(part)]
            )
            remaining -= len(part)
            if not remaining:  # a batch is kept whole or not at all
                self._database.commit()
            yield from part

    def _key(self, conversations: Sequence[Conversation]) -> bytes:
        digest = hashlib.sha256(repr(self._scorer.config).encode())
        for each in conversations:
            if self._scorer.config.network == "hawk":  # which reads these too
                ids = [each.conversation_id, *(turn.turn_id for turn in each.turns)]
                digest.update(repr((ids, each.article)).encode())
            for turn, follows, answers in zip(each.turns, each.follows, each.answers, strict=True):
                digest.update(repr((turn.text, turn.person, follows, answers)).encode())
        return digest.digest()
