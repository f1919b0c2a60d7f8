"""Parquet, a row group at a time, as one file or a folder of them."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from empathkit.formats.columns import Columns, Row
from empathkit.formats.writers.values import (
    UnwritableError,
    as_text,
    column_batches,
    is_missing,
    mended,
)

ROW_GROUP = 8192
PART_GROUPS = 128
_PART = "part-{:06}.parquet"
_SPAN = pa.struct(
    [("kind", pa.string()), ("start", pa.int64()), ("end", pa.int64()), ("text", pa.string())]
)
_TYPES = {
    "text": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "evidence": pa.list_(_SPAN),
    "own": None,  # known only after the last row
}
_DOES_NOT_FIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


def write(rows: Iterable[Row], columns: Columns, path: Path) -> None:
    _write_file(*_record_batches(rows, columns, path.parent), path)


def write_parts(rows: Iterable[Row], columns: Columns, path: Path) -> None:
    """Files of one schema, whose names sort in the order of the rows."""
    schema, batches = _record_batches(rows, columns, path.parent)
    _write_file(schema, islice(batches, PART_GROUPS), path / _PART.format(0))  # even with no rows
    for number, first in enumerate(batches, 1):
        part = chain([first], islice(batches, PART_GROUPS - 1))
        _write_file(schema, part, path / _PART.format(number))


def check_replaceable(path: Path) -> None:
    names = {each.name for each in path.iterdir()} - {".DS_Store"} if path.is_dir() else set()
    is_ours = path.is_dir() and names == set(map(_PART.format, range(len(names))))
    if path.exists() and not is_ours:
        raise UnwritableError(
            "it exists and holds something other than Parquet parts. Name a new folder."
        )


def _record_batches(
    rows: Iterable[Row], columns: Columns, scratch: Path
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    types = [_TYPES[kind] if isinstance(kind, str) else kind for kind in columns.values()]
    batches: Iterable[Sequence[Any]] = column_batches(rows, ROW_GROUP)
    if any(each is None for each in types):
        batches, types = _settle_types(batches, types, scratch)
    schema = pa.schema(zip(map(mended, columns), types, strict=True))
    return schema, (
        pa.record_batch(list(map(_array, b, types, strict=True)), schema=schema) for b in batches
    )


def _write_file(schema: pa.Schema, batches: Iterable[pa.RecordBatch], path: Path) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _array(values: Any, kind: pa.DataType) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    if kind == pa.string() and not set(map(type, values)) <= {str, type(None)}:
        values = list(map(as_text, values))
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(mended(values), kind)


class _Spool:
    """A column's batches, kept on disk."""

    def __init__(self, path: Path) -> None:
        self._path, self._batches = path, 0
        path.touch(0o600)

    def add(self, values: Any) -> None:
        with self._path.open("ab") as file:
            pickle.dump(values, file)
        self._batches += 1

    def __iter__(self) -> Iterator[Any]:
        position = 0
        for _ in range(self._batches):
            # Opened anew each time, as a table can have more columns than a process may open files.
            with self._path.open("rb") as file:
                file.seek(position)
                values, position = pickle.load(file), file.tell()
            yield values


def _settle_types(
    batches: Iterable[Sequence[Any]], types: list[Any], scratch: Path
) -> tuple[Iterable[Sequence[Any]], list[Any]]:
    """Reads every row, and gives the same batches again with no type left unknown."""
    spools = [_Spool(scratch / f"column-{at}") for at in range(len(types))]
    for batch in batches:
        for spool, values, kind in zip(spools, batch, types, strict=True):
            if kind is None:
                spool.add([None if is_missing(value) else value for value in values])
            else:
                spool.add(_array(values, kind))
    settled = [
        _natural_type(spool) if kind is None else kind
        for spool, kind in zip(spools, types, strict=True)
    ]
    return zip(*spools, strict=True), settled


def _natural_type(column: _Spool) -> pa.DataType:
    """The type that gives every value back as it is, or else text."""
    kinds = {type(value) for values in column for value in values} - {type(None)}
    if kinds <= {str} or (len(kinds) > 1 and kinds != {int, float}):
        return pa.string()
    try:
        schemas = [pa.schema({"": pa.array(values).type}) for values in column]
        kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
        is_exact = all(pa.array(values, kind).to_pylist() == values for values in column)
    except _DOES_NOT_FIT:
        return pa.string()
    # Parquet cannot store an object with no keys.
    return kind if is_exact and "struct<>" not in str(kind) else pa.string()
