"""How values are spelt where a format has no type for them."""

import base64
import re
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from itertools import batched
from typing import Any

import orjson

from empathkit.formats.columns import Row

_SURROGATE = re.compile("[\ud800-\udfff]")


class UnwritableError(Exception):
    """The problem and its cure. `Output` adds the output's name."""


def column_batches(rows: Iterable[Row], size: int = 512) -> Iterator[list[tuple[Any, ...]]]:
    """Some rows at a time, as columns: converting down a column is faster than along a row."""
    for batch in batched((tuple(row.values()) for row in rows), size, strict=False):
        yield list(zip(*batch, strict=True))


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float | Decimal) and value != value)


def as_text(value: Any) -> str | None:
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case list() | dict() | tuple():
            return as_json(value).decode()
        case date() | time():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
    return None if is_missing(value) else str(value)


def as_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _json_default, orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        return orjson.dumps(mended(value), _json_default, orjson.OPT_SERIALIZE_NUMPY)


def as_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return mended(text).encode()


def mended(value: Any) -> Any:
    """The value without the rare parts that encoders refuse."""
    match value:
        case str():
            return _SURROGATE.sub("\ufffd", value)  # one for one, so that offsets still hold
        case int() if value.bit_length() > 63:
            return Decimal(value)
        case time() if value.tzinfo:
            return value.isoformat()
        case list() | tuple():
            return [mended(each) for each in value]
        case dict():
            return {mended(as_text(key) or ""): mended(each) for key, each in value.items()}
    return value


def _json_default(value: Any) -> Any:
    if isinstance(value, Decimal):
        return orjson.Fragment(str(value)) if value.is_finite() else None
    return as_text(value)
