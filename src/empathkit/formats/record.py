"""What every reader is given, and what it gives."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from empathkit.formats.source import Source

DateOrder = Literal["dmy", "mdy", "ymd"]


class Record(NamedTuple):
    """One turn as an input holds it, before grouping and ordering."""

    text: str | None
    # A string is the input's own id. A number, from 1, groups turns that were given no id.
    conversation_id: str | int
    turn_id: str | None = None
    speaker: str | None = None
    reply_to: str | None = None
    timestamp: str | None = None  # as given in a table; ISO 8601 from an export
    context: str | None = None  # in a sheet of pairs, the post that `text` answers
    extra: Mapping[str, Any] | None = None  # the user's own columns
    source: str | None = None  # in a result of ours that is read back, the input that it came from


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # ours to theirs
    gap: timedelta = timedelta(hours=6)
    dates: DateOrder | None = None
    sheet: str | None = None


@dataclass
class Account:
    """What became of one input's records. Its reader fills it in; all of it may be shown."""

    name: str
    format: Format
    turns: int = 0  # counted by the caller, not the reader
    left_out: Counter[str] = field(default_factory=Counter)  # by reason, such as "system lines"
    remarks: list[str] = field(default_factory=list)  # how rows were grouped; a partial export
    # The user's own columns in order, each with its Arrow type if the input declares one.
    columns: dict[str, Any] = field(default_factory=dict)
    given_names: dict[str, str] = field(default_factory=dict)  # of a table's own columns
    other_parts: list[Source] = field(default_factory=list)  # of an export in several files
    # Gives one conversation's timestamps as seconds, or None if they cannot order it.
    # A reader whose timestamps are not ISO 8601 sets it.
    seconds: Callable[[list[str]], list[float] | None] | None = None


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Source], bool]  # asked of files and of folders; quick
    read: Callable[[Source, ReadOptions, Account], Iterator[Record]]
    is_table: bool = False  # results keep the order of its rows
    shares_ids: bool = False  # its files are parts of one whole, so their ids join
    # Files whose paths differ only by this are parts of one export, and are read as one input.
    part_mark: re.Pattern[str] | None = None
