"""Parquet, a batch at a time."""

from collections.abc import Iterator
from typing import Any

from empathkit.formats.cells import null_as_none
from empathkit.formats.headers import column_plan
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source
from empathkit.formats.tables import read_rows, without_empty

_BATCH_ROWS = 1024
_BUFFER_BYTES = 1 << 20  # without one, a whole row group is read at once


def recognises(source: Source) -> bool:
    return source.magic.startswith(b"PAR1")


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with source.open() as file:
        try:
            table = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            schema = table.schema_arrow
            plan = column_plan(schema.names, options, source.name)
            rows = without_empty(_rows(table), account)
            yield from read_rows(plan, rows, options, account, schema.types)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise source.error(
                "it is cut off, damaged or not Parquet. Download or export it again."
            ) from error


def _rows(table: Any) -> Iterator[list[Any]]:
    for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
        yield from map(list, zip(*map(_values, batch.columns), strict=True))


def _values(column: Any) -> list[Any]:
    import pyarrow as pa

    kind = column.type
    if getattr(kind, "unit", None) == "ns":  # Python's times stop at microseconds
        if pa.types.is_timestamp(kind):
            kind = pa.timestamp("us", kind.tz)
        else:
            kind = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
        column = column.cast(kind, safe=False)
    values = column.to_pylist()
    return list(map(null_as_none, values)) if pa.types.is_floating(kind) else values


FORMAT = Format("parquet", recognises, read, is_table=True)
