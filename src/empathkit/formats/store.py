"""Groups records into conversations, however many there are and however they interleave.

They go into a temporary SQLite database. It stays in memory while it is small. Past that SQLite
moves it to a file that only this user can read and that is unlinked as it is opened, so no
message outlives the process, even one that is killed.
"""

import pickle
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from empathkit.conversation import ABSENT, Conversation, Turn
from empathkit.errors import EmpathkitError
from empathkit.formats import limits
from empathkit.formats.cells import respelt_link
from empathkit.formats.ordering import spoken_order
from empathkit.formats.record import Account, Record
from empathkit.formats.writers.values import mended

_CACHE_KIB = 8_000


class Origin(NamedTuple):
    """Where a turn came from."""

    row: int  # counted from 0 over all the inputs
    account: Account
    extra: Mapping[str, Any] | None


@dataclass(frozen=True, slots=True)
class Thread:
    conversation: Conversation
    origins: list[Origin | None]  # parallel to its turns; None for the post of a pair
    first_row: int
    account: Account


def scratch_database() -> sqlite3.Connection:
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA journal_mode = OFF")
    return database


class Store:
    def __init__(self) -> None:
        self.accounts: list[Account] = []
        self.paths: list[Path] = []  # all that was read, so that no output replaces it
        self.turns = self.characters = self.longest_text = 0
        self.orphans = 0  # turns given out so far that answer a missing one
        self._highest_given = 0  # of given ids that look generated, which ours must pass
        self._generated = 0  # conversation ids made so far
        self._database = scratch_database()
        self._database.execute(
            "CREATE TABLE records(row INTEGER PRIMARY KEY, key, input, turn, record)"
        )

    def add(self, account: Account, records: Iterable[Record]) -> None:
        self.accounts.append(account)
        self._database.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?)", self._rows(account, records)
        )

    def _rows(self, account: Account, records: Iterable[Record]) -> Iterator[tuple[Any, ...]]:
        number, earlier = len(self.accounts) - 1, self._generated
        scope = account.format.name if account.format.shares_ids else number
        for record in records:
            account.turns += 1
            length = max(len(record.text or ""), len(record.context or ""))
            if length > limits.MESSAGE_CHARACTERS:
                raise EmpathkitError(
                    f"{account.name}, turn {account.turns:,}: the message is over "
                    f"{limits.MESSAGE_CHARACTERS:,} characters long. Shorten it or take it out."
                )
            self.characters += length
            self.longest_text = max(self.longest_text, length)
            text, name, *rest = record
            key = (
                self.turns if record.context is not None else f"{scope} {record.source!r} {name!r}"
            )
            if isinstance(name, int):
                self._generated = max(self._generated, earlier + name)
                name += earlier
            elif name[:1] == "c" and name[1:].isdecimal() and len(name) < 10:
                self._highest_given = max(self._highest_given, int(name[1:]))
            turn = record.turn_id if account.format.shares_ids else None
            yield self.turns, key, number, turn, pickle.dumps((text, name, *rest))
            self.turns += 1

    def group(self) -> int:
        """Call once, after the last `add`. Returns the number of conversations."""
        if any(account.format.shares_ids for account in self.accounts):
            self._drop_repeats()
        self._database.executescript(
            """
            CREATE TABLE groups(key PRIMARY KEY, first, input, size) WITHOUT ROWID;
            INSERT INTO groups SELECT key, min(row), input, count(*) FROM records GROUP BY key;
            """
        )
        count, size, number = self._database.execute(
            "SELECT count(*), max(size), input FROM groups"
        ).fetchone()
        if count and size > limits.CONVERSATION_TURNS:
            raise EmpathkitError(
                f"{self.accounts[number].name}: one conversation has {size:,} turns, and the limit "
                f"is {limits.CONVERSATION_TURNS:,}. Divide it with a conversation_id column."
            )
        return count

    def _drop_repeats(self) -> None:
        """The parts of a dump can overlap, or lie in one folder both packed and unpacked."""
        repeats = (
            "FROM records WHERE turn IS NOT NULL "
            "AND row NOT IN (SELECT min(row) FROM records GROUP BY key, turn)"
        )
        counts = self._database.execute(f"SELECT input, count(*) {repeats} GROUP BY input")
        if found := counts.fetchall():
            self._database.execute(f"DELETE {repeats}")
        for number, count in found:
            self.accounts[number].left_out["repeats"] += count
            self.accounts[number].turns -= count
            self.turns -= count

    def threads(self) -> Iterator[Thread]:
        """Each conversation, in the order of their first records."""
        self.orphans = 0
        found = self._database.execute(
            "SELECT first, row, records.input, record FROM records CROSS JOIN groups USING (key) "
            "ORDER BY first, row"
        )
        for first, rows in groupby(found, itemgetter(0)):
            yield self._thread(first, rows)

    def _thread(self, first: int, rows: Iterable[tuple[int, int, int, bytes]]) -> Thread:
        turns, origins = [], []
        for _, row, number, packed in rows:
            record = Record._make(pickle.loads(packed))
            turns.append(turn_of(record))
            origins.append(Origin(row, self.accounts[number], record.extra))
        account, name = origins[0].account, record.conversation_id
        if isinstance(name, int):
            name = f"c{self._highest_given + name}"

        if account.format.is_table:
            ids = {turn.turn_id for turn in turns}
            for turn in turns:
                if turn.reply_to and turn.reply_to not in ids:
                    turn.reply_to = respelt_link(turn.reply_to, ids)

        order = spoken_order(turns, account.seconds)
        # Made-up ids must not be mistaken for given ones.
        prefix = "t" if any(turn.turn_id for turn in turns) else ""
        while prefix and any(turn.turn_id.startswith(prefix) for turn in turns):
            prefix += "_"
        start = first + 1 if record.context is not None else 1  # pairs can share a conversation id
        turns = [turns[at] for at in order]
        for count, turn in enumerate(turns, start):
            turn.turn_id = turn.turn_id or f"{prefix}{count}"
        if record.context is not None:
            post = Turn(record.reply_to or "post", _whole_characters(record.context))
            return Thread(Conversation.link(name, [post, *turns]), [None, *origins], first, account)

        conversation = Conversation.link(name, turns)
        self.orphans += conversation.answers.count(ABSENT)
        placed: list[Origin | None] = [origins[order[at]] for at in conversation.given_at]
        return Thread(conversation, placed, first, account)

    def close(self) -> None:
        self._database.close()


def turn_of(record: Record) -> Turn:
    # An accent can be typed in two ways. A long conversation holds each name once.
    speaker = record.speaker and sys.intern(normalize("NFC", record.speaker))
    text = record.text and _whole_characters(record.text)
    return Turn(record.turn_id or "", text, speaker, record.reply_to, record.timestamp)


def _whole_characters(text: str) -> str:
    """A Python string can hold half an emoji, which the tokenizer refuses."""
    return text if text.isascii() else mended(text)
