"""One sheet of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple

from empathkit.errors import EmpathkitError
from empathkit.formats import limits
from empathkit.formats.cells import as_text
from empathkit.formats.header_row import count_titles, find_header, no_header, used_columns
from empathkit.formats.headers import column_plan
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source, check_unpacked_size
from empathkit.formats.tables import read_rows, without_empty

_FILLED_CELL = re.compile(rb"""c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>(?!</)""")
_EXACT_IN_A_FLOAT = 2**53
_DAMAGED = "it is cut off, damaged or not an xlsx workbook. Save it again."
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class _Sheet(NamedTuple):
    cells: Any  # a CalamineSheet
    start: list[list[str]]


def recognises(source: Source) -> bool:
    try:
        if not source.magic.startswith(b"PK"):
            return False
        with source.open() as file, zipfile.ZipFile(file) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except EmpathkitError, NotImplementedError, ValueError:
        return False


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    (sheet, start), header_at = _choose(source, options, account)
    count_titles(start[:header_at], account)
    used = used_columns(start[header_at], islice(sheet.iter_rows(), header_at + 1, None))
    name = f'{source.name}, sheet "{sheet.name}"'
    plan = column_plan([start[header_at][at] for at in used], options, name)
    # A merged id or speaker stands for each row that it spans; a merged message is said once.
    once = {used[plan.ours[our]] for our in ("text", "turn_id") if our in plan.ours}
    rows = _filled_rows(sheet, header_at + 1, used, once)
    yield from read_rows(plan, without_empty(rows, account), options, account)


def _sheets(source: Source, options: ReadOptions) -> Iterator[_Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    with source.open() as file:
        packed = file.read()
    try:
        _check_size(source, packed)
        book = CalamineWorkbook.from_filelike(io.BytesIO(packed))
        names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        for name in names if options.sheet is None else [_named(source, names, options.sheet)]:
            cells = book.get_sheet_by_name(name, load_merged_cells=True)
            rows = islice(cells.iter_rows(), limits.HEADER_ROWS) if cells.start else ()
            start = [[as_text(cell) or "" for cell in row] for row in rows]
            yield _Sheet(cells, start)
    except (CalamineError, *_ZIP_FAULTS) as error:
        raise source.error(_DAMAGED) from error


def _named(source: Source, names: list[str], wanted: str) -> str:
    # A name outranks a position.
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.strip().casefold(): name for name in names}
    if (name := known.get(wanted.strip().casefold())) is None:
        raise source.error(f'no sheet is named "{wanted}". Give --sheet one of {", ".join(names)}.')
    return name


def _choose(source: Source, options: ReadOptions, account: Account) -> tuple[_Sheet, int]:
    """The sheet to read, and the row of its header."""
    filled = [sheet for sheet in _sheets(source, options) if sheet.start]
    tables = [(each, at) for each in filled if (at := find_header(each.start, options)) is not None]
    if not filled:
        raise source.error("it has no rows. Name a file or a --sheet that holds conversations.")
    if len(tables) == 1:
        if len(filled) > 1:
            account.remarks.append(f'Only the sheet "{tables[0][0].cells.name}" has a text column.')
        return tables[0]
    if len(filled) == 1:
        raise no_header(source.name, filled[0].start, options)
    names = ", ".join(f'"{sheet.cells.name}"' for sheet in [each for each, _ in tables] or filled)
    if tables:
        raise source.error(f"each of the sheets {names} has a text column. Choose with --sheet.")
    raise source.error(
        f"none of the sheets {names} has a text column. Add --sheet NAME and --column text=NAME."
    )


def _filled_rows(sheet: Any, first: int, used: list[int], once: set[int]) -> Iterator[list[Any]]:
    """`iter_rows` counts rows from the top of the sheet, but columns from the first in use."""
    merged_to = {
        (top, left - sheet.start[1]): bottom
        for (top, left), (bottom, _) in sheet.merged_cell_ranges
        if bottom > top and left - sheet.start[1] not in once
    }
    held: dict[int, tuple[int, Any]] = {}
    for number, row in islice(enumerate(sheet.iter_rows()), first, None):
        if merged_to and any(cell != "" for cell in row):
            for at in used:
                if bottom := merged_to.get((number, at)):
                    held[at] = bottom, row[at]
                elif at in held and number <= held[at][0]:
                    row[at] = held[at][1]
        yield [_value(row[at]) for at in used]


def _value(cell: Any) -> Any:
    if type(cell) is float and cell.is_integer() and abs(cell) <= _EXACT_IN_A_FLOAT:
        return int(cell)  # a workbook stores every number as a float
    return None if cell == "" else cell


def _check_size(source: Source, packed: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        members = archive.infolist()
        check_unpacked_size(source, len(packed), sum(each.file_size for each in members))
        for member in members:
            with archive.open(member) as part:
                _check_range(source, part)


def _check_range(source: Source, part: IO[bytes]) -> None:
    """The library makes room for a sheet's whole range, and ends the process if there is none."""
    filled, last_row, last_column, rest = 0, 0, b"A", b""
    for block in iter(partial(part.read, 1 << 20), b""):
        text = rest + block
        rest = text[-256:]  # so that no tag is cut in two
        if cells := _FILLED_CELL.findall(text):
            columns, rows = map(set, zip(*cells, strict=True))
            filled += len(cells)
            last_row = max(last_row, *map(int, rows))
            last_column = max(last_column, *columns, key=_column_number)
    if last_row * _column_number(last_column) > max(
        limits.RANGE_CELLS, limits.RANGE_RATIO * filled
    ):
        raise source.error(
            f"a sheet reaches to {last_column[:8].decode()}{last_row} but is nearly all empty. "
            "Delete the stray cells, or copy the table to a new workbook."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


FORMAT = Format("xlsx", recognises, read, is_table=True)
