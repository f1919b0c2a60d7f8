"""The values in one JSON object, each of the type asked for, or an error that names its place."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from empathkit.errors import EmpathkitError
from empathkit.formats.json_files import json_objects
from empathkit.formats.source import Source


class Fields:
    """A missing key and a null are alike: None, or empty for an object or a list."""

    __slots__ = ("place", "raw", "source")

    def __init__(self, source: Source, place: str, raw: dict[str, Any]) -> None:
        self.source, self.place, self.raw = source, place, raw

    def text(self, key: str) -> str | None:
        return self._typed(key, str, "text")

    def integer(self, key: str) -> int | None:
        return self._typed(key, int, "a whole number")

    def id(self, key: str) -> str | None:
        """An id or a name, which may be written as a number."""
        value = self.raw.get(key)
        if value is None or type(value) is str:
            return value or None
        if type(value) in (int, float):
            return None if value != value else str(value).removesuffix(".0")  # NaN is pandas' null
        raise self.wrong(key, "text or a number")

    def required_id(self, key: str) -> str:
        if (value := self.id(key)) is None:
            raise self.wrong(key, "given")
        return value

    def time(self, key: str) -> str | None:
        """ISO 8601 with an offset, from that or from Unix seconds."""
        if (value := self.raw.get(key)) is None:
            return None
        if (time := iso_time(value)) is None:
            raise self.wrong(key, "a time")
        return time

    def object(self, key: str) -> Fields:
        return Fields(self.source, self.place, self._typed(key, dict, "an object") or {})

    def objects(self, key: str) -> list[Fields]:
        items = self._typed(key, list, "a list of objects") or ()
        found = [Fields(self.source, self.place, item) for item in items if type(item) is dict]
        if len(found) < len(items):
            raise self.wrong(key, "a list of objects")
        return found

    def wrong(self, key: str, expected: str) -> EmpathkitError:
        return self.source.error(
            f'"{key}" must be {expected}. Mend the record, or check --format.', self.place
        )

    def _typed[T](self, key: str, kind: type[T], expected: str) -> T | None:
        value = self.raw.get(key)
        if value is None or type(value) is kind:
            return value
        raise self.wrong(key, expected)


def json_fields(source: Source) -> Iterator[Fields]:
    return (Fields(source, place, raw) for place, raw in json_objects(source))


def iso_time(value: Any) -> str | None:
    """None if it is neither ISO 8601 nor Unix time. A time with no offset is taken as UTC."""
    try:
        if isinstance(value, str) and "-" in value[1:]:
            value = datetime.fromisoformat(value)
        if isinstance(value, datetime):
            return (value if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
        seconds = float(value)
        is_milliseconds = seconds > 1e11  # as seconds, that is after the year 5000
        return datetime.fromtimestamp(
            seconds / 1000 if is_milliseconds else seconds, UTC
        ).isoformat()
    except ValueError, TypeError, OverflowError, OSError:
        return None
