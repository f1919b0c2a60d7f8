"""CSV and TSV that a spreadsheet opens safely."""

import codecs
import csv
import io
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from empathkit.formats.columns import Columns, Row
from empathkit.formats.formulas import guard
from empathkit.formats.writers.values import as_text, as_utf8, column_batches

# Here `+1` is a remark and `+4470000` a name, which a spreadsheet would turn into numbers.
_NEVER_NUMBERS = ("text", "speaker")


def _write(rows: Iterable[Row], columns: Columns, path: Path, *, delimiter: str) -> None:
    is_ascii = True
    with path.open("w+b") as file:
        for lines in chain([[map(guard, columns)]], _batches(rows, columns)):
            block = _encoded(lines, delimiter)
            if is_ascii and not (is_ascii := block.isascii()):
                _put_mark_first(file, path.parent)
            file.write(block)


write_csv = partial(_write, delimiter=",")
write_tsv = partial(_write, delimiter="\t")


def _batches(rows: Iterable[Row], columns: Columns) -> Iterator[Iterable[Iterable[Any]]]:
    for batch in column_batches(rows):
        yield zip(*map(_cells, columns, columns.values(), batch, strict=True), strict=True)


def _put_mark_first(file: IO[bytes], scratch: Path) -> None:
    """Excel needs it to read UTF-8, but Python's `csv` takes it for part of the first name."""
    with TemporaryFile(dir=scratch) as earlier:
        file.seek(0)
        shutil.copyfileobj(file, earlier)
        file.seek(0)
        earlier.seek(0)
        file.write(codecs.BOM_UTF8)
        shutil.copyfileobj(earlier, file)


def _cells(name: str, kind: Any, values: Sequence[Any]) -> Iterable[Any]:
    if kind in ("integer", "number"):
        return [value if value == value else None for value in values]  # NaN is empty
    texts = [value if value is None or type(value) is str else as_text(value) for value in values]
    if kind in ("boolean", "evidence"):
        return texts
    numbers_too = name in _NEVER_NUMBERS
    return [text and guard(text, numbers_too=numbers_too) for text in texts]


def _encoded(rows: Iterable[Iterable[Any]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return as_utf8(text.getvalue())
