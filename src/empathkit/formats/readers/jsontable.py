"""A table as JSON Lines, an array of rows, or one object that holds its rows or its columns."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from empathkit.formats.cells import null_as_none
from empathkit.formats.headers import column_plan, text_position
from empathkit.formats.json_files import first_object, is_array, json_objects, json_objects_under
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source
from empathkit.formats.tables import one_spelling, read_rows, without_empty

_Object = dict[str, Any]


def recognises(source: Source) -> bool:
    first, options = first_object(source) or {}, ReadOptions()
    return _has_text(first, options) or bool(_keys_of_rows(first, options))


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    keys, rows = one_spelling(_rows(source, options))  # any row may bring a key of ours
    if not keys:
        account.left_out.update("empty rows" for _ in rows)
        return
    plan = column_plan(keys, options, source.name)
    cells = ([null_as_none(row.get(key)) for key in keys] for row in rows)
    yield from read_rows(plan, without_empty(cells, account), options, account)


def _rows(source: Source, options: ReadOptions) -> Callable[[], Iterable[_Object]]:
    """What gives the rows, as often as it is called."""
    first = first_object(source) or {}
    keys = _keys_of_rows(first, options)
    is_columns = bool(first) and all(isinstance(value, (dict, list)) for value in first.values())
    if (keys or is_columns) and not is_array(source) and _is_one_object(source):
        if is_columns and _has_text(first, options) and not keys:
            return lambda: _from_columns(next(json_objects(source))[1], source)
        if len(keys) > 1:
            raise source.error(
                f"it has several lists of messages ({', '.join(keys)}). Save each as its own file."
            )
        if keys:
            return lambda: (row for _, row in json_objects_under(source, keys[0]))
    return lambda: (row for _, row in json_objects(source))


def _is_one_object(source: Source) -> bool:
    """JSON Lines has a whole object on its first line, and more lines after it."""
    lines = list(islice((line.strip() for line in source.lines() if not line.isspace()), 2))
    return not (len(lines) == 2 and lines[0].endswith("}") and lines[1].startswith("{"))


def _has_text(row: _Object, options: ReadOptions) -> bool:
    return text_position(list(row), options) is not None


def _keys_of_rows(wrapper: _Object, options: ReadOptions) -> list[str]:
    # An object with a text of its own is a row, even if it also has a list such as `evidence`.
    if isinstance(wrapper.get(options.columns.get("text", "text")), str):
        return []
    lists = {key: value for key, value in wrapper.items() if value and isinstance(value, list)}
    return [
        key
        for key, rows in lists.items()
        if isinstance(rows[0], dict) and _has_text(rows[0], options)
    ]


def _from_columns(columns: _Object, source: Source) -> Iterable[_Object]:
    """pandas writes each column as an object by row label; others write a list."""
    rows: dict[Any, _Object] = {}
    for name, column in columns.items():
        if not isinstance(column, (dict, list)):
            raise source.error("it is not a column of values. Save the table as rows.", f'"{name}"')
        for label, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(str(label), {})[name] = value
    return rows.values()


FORMAT = Format("json", recognises, read, is_table=True)
