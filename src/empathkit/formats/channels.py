"""Splits a channel's endless history into conversations."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, timedelta

from empathkit.formats import limits
from empathkit.formats.record import Record
from empathkit.formats.store import scratch_database


def split_channel(records: Iterable[Record], channel: str, gap: timedelta) -> Iterator[Record]:
    """Sets `conversation_id` on one channel's records, which come in order with ISO 8601 times."""
    return map(ChannelSplitter(channel, gap).place, records)


def backwards[T](items: Iterable[T]) -> Iterator[T]:
    """For a history written newest first, which may be larger than memory."""
    with closing(scratch_database()) as held:
        held.execute("CREATE TABLE items(item)")
        held.executemany("INSERT INTO items VALUES (?)", ([pickle.dumps(each)] for each in items))
        for (item,) in held.execute("SELECT item FROM items ORDER BY rowid DESC"):
            yield pickle.loads(item)


class ChannelSplitter:
    """A silence longer than `gap` starts a conversation, which is named after its first turn.

    A reply joins its parent's conversation instead, and what follows it goes on there.
    """

    def __init__(self, channel: str, gap: timedelta) -> None:
        self._channel, self._gap = channel, gap
        self._recent: dict[str, str] = {}
        self._older: dict[str, str] = {}
        self._current = ""
        self._time: datetime | None = None
        self._position = 0  # names a conversation whose first turn has no id

    def place(self, record: Record) -> Record:
        self._position += 1
        previous = self._time
        if record.timestamp:
            self._time = datetime.fromisoformat(record.timestamp)
        parent = record.reply_to
        if parent is not None and (joined := self._recent.get(parent) or self._older.get(parent)):
            self._current = joined
        elif not self._current or (self._time and previous and self._time - previous > self._gap):
            self._current = f"{self._channel}/{record.turn_id or self._position}"
        if record.turn_id is not None:
            if len(self._recent) == limits.REMEMBERED_TURNS:  # keeps memory flat
                self._older, self._recent = self._recent, {}
            self._recent[record.turn_id] = self._current
        return Record(record.text, self._current, *record[2:])
