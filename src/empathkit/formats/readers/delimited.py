"""CSV and its kin, with any of the usual separators."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from empathkit.formats import limits
from empathkit.formats.formulas import unguard
from empathkit.formats.header_row import count_titles, find_header, no_header, used_columns
from empathkit.formats.headers import column_plan, count_known
from empathkit.formats.json_files import opens_json
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source
from empathkit.formats.tables import read_rows

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # as a separator, it leaves each line whole
_DECLARATION = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    titles: list[list[str]]
    lines_to_skip: int  # the header's and those above it
    escape: str | None
    is_spaced: bool  # "a, b" for "a,b"
    quotes_are_text: bool = False

    def reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            escapechar=self.escape,
            skipinitialspace=self.is_spaced,
            quoting=csv.QUOTE_NONE if self.quotes_are_text else csv.QUOTE_MINIMAL,
            strict=True,
        )

    def body(self, source: Source) -> Iterator[str]:
        return islice(source.lines(), self.lines_to_skip, None)


def recognises(source: Source) -> bool:
    return not opens_json(source) and bool(_layout(source, ReadOptions(), None))


def read(
    source: Source, options: ReadOptions, account: Account, *, escape: str | None = None
) -> Iterator[Record]:
    layout = _layout(source, options, escape)
    if layout is None:
        starts = [_first_rows(source, separator)[0] for separator in _SEPARATORS]
        rows = max(starts, key=lambda rows: max(map(len, rows[:1]), default=0))
        raise no_header(source.name, rows, options)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MESSAGE_CHARACTERS + 1))
    count_titles(layout.titles, account)
    if _quotes_are_text(source, layout):
        layout = replace(layout, quotes_are_text=True)
        account.remarks.append(
            "Its quotation marks do not enclose cells, so they are kept as text."
        )
    used = used_columns(layout.header, (row for _, row in _numbered_rows(source, layout)))
    plan = column_plan([layout.header[at] for at in used], options, source.name)
    yield from read_rows(plan, _cells(source, layout, used, account), options, account)


def _layout(source: Source, options: ReadOptions, escape: str | None) -> _Layout | None:
    declared = _DECLARATION.match(source.head)
    layouts = []
    for separator in declared[1] if declared else _SEPARATORS:
        rows, last_lines = _first_rows(source, separator)
        if (at := find_header(rows, options)) is not None:
            header = rows[at]
            is_spaced = len(header) > 1 and all(cell[:1] == " " != cell[-1] for cell in header[1:])
            layouts.append(
                _Layout(
                    separator if len(header) > 1 else _ONE_COLUMN,
                    [unguard(cell.strip().strip('"') if is_spaced else cell) for cell in header],
                    rows[bool(declared) : at],
                    last_lines[at],
                    escape,
                    is_spaced,
                )
            )
    return max(layouts, key=_likelihood, default=None)


def _likelihood(layout: _Layout) -> tuple[int, int, int]:
    """A wrong separator can make a header of a message, such as "well, reply, then"."""
    return count_known(layout.header), -layout.lines_to_skip, len(layout.header)


def _first_rows(source: Source, separator: str) -> tuple[list[list[str]], list[int]]:
    """With the line on which each ends."""
    reader = csv.reader(io.StringIO(source.head, newline=""), delimiter=separator)
    rows, last_lines = [], []
    with suppress(csv.Error):
        for row in islice(reader, limits.HEADER_ROWS):
            rows.append(row)
            last_lines.append(reader.line_num)
    return rows, last_lines


def _quotes_are_text(source: Source, layout: _Layout) -> bool:
    """Many programs write tabs, bars or a single column with no quoting at all."""
    if layout.separator in ",;":
        return False
    is_one_column = layout.separator == _ONE_COLUMN
    reader = layout.reader(layout.body(source))
    with suppress(csv.Error):
        rows = sum(1 for _ in reader)
        if is_one_column or rows == reader.line_num:
            return False
    # A quote was misplaced or joined lines. It is text if each line is a row without it.
    lines = (line for line in layout.body(source) if not line.isspace())
    if is_one_column:
        return all(line.count('"') % 2 == 0 for line in lines)
    return all(line.count(layout.separator) == len(layout.header) - 1 for line in lines)


def _numbered_rows(source: Source, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """With the line on which each begins."""
    reader = layout.reader(layout.body(source))
    line = first = layout.lines_to_skip + 1
    try:
        for row in reader:
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        problem = "a quotation mark is not closed, or stands inside a quoted cell"
        if "limit" in str(error):
            problem = (
                f"a cell is over {limits.MESSAGE_CHARACTERS:,} characters long. "
                "Shorten it, unless a quotation mark is not closed"
            )
        raise source.error(
            f'{problem}. Put the cell in quotes, and write each " inside it as "".', f"line {line}"
        ) from error


def _cells(
    source: Source, layout: _Layout, used: list[int], account: Account
) -> Iterator[list[str | None]]:
    header, width, fewest = layout.header, len(layout.header), used[-1] + 1
    for line, row in _numbered_rows(source, layout):
        whole = "".join(row)
        if not whole or whole.isspace():
            account.left_out["empty rows"] += 1
            continue
        if "\0" in whole:
            raise source.error(
                "it has a NUL byte, which text does not. Save it again as UTF-8.", f"line {line}"
            )
        if len(row) != width and (len(row) < fewest or "".join(row[width:]).strip()):
            raise source.error(
                f"the header has {fewest} columns but this row has {len(row)}. Complete the row, "
                "or put quotes round a cell that holds the separator or a line break.",
                f"line {line}",
            )
        if width > 1 and row[-1] == header[-1] and _is_header(row, header):
            account.left_out["repeated headers"] += 1
        elif "'" in whole:
            yield [unguard(row[at]) or None for at in used]
        else:
            yield [row[at] or None for at in used]


def _is_header(row: list[str], header: list[str]) -> bool:
    """Of a file joined on. It may bring its byte order mark, behind which quotes are text."""
    return [row[0].removeprefix("\ufeff").strip('"'), *row[1:]] == header


FORMAT = Format("csv", recognises, read, is_table=True)
