"""Timestamps in the spellings that people's files use."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache

from empathkit.errors import EmpathkitError
from empathkit.formats.record import DateOrder
from empathkit.formats.source import Source

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_DATE = re.compile(r"\s*(\d{1,4})[/.-] ?(\d{1,2})[/.-] ?(\d{1,4})(?![\d:])\.?[\s,T_-]*")
_CLOCK = re.compile(
    r"""(?:at\s)? (?P<hour>\d{1,3}) [:.h] (?P<minute>[0-5]\d)
        (?: [:.] (?P<second>[0-5]\d (?:[.,]\d+)?) )?
        \s* (?: (?P<half>[ap]) \.?\s?m\.? )?
        \s* (?:Z|UTC|GMT)?
        \s* (?: (?P<sign>[+-]) (?P<east_hours>[01]?\d) :? (?P<east_minutes>[0-5]\d)? )?""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NO_DATE = datetime(2000, 1, 1)  # a leap year, so that "29 Feb" can be read
_LONGEST = 80
_UNREADABLE = (
    "Some timestamps could not be read, so their conversations keep the order of the rows."
)
_UNDATED = (
    "Some times with no date are ambiguous, so their conversations keep the order of the rows."
)


class Dates:
    """One file's timestamps. Observe them all first: any one may settle day and month for all."""

    def __init__(
        self, source: Source | str, order: DateOrder | None, remarks: list[str] | None = None
    ) -> None:
        self._name = source if isinstance(source, str) else source.name
        self._orders = (order,) if order else _ORDERS
        self._remarks = [] if remarks is None else remarks
        self._first_fields: set[str] = set()
        self._last_fields: set[str] = set()

    def observe(self, text: str) -> None:
        if len(self._orders) == 1 or text[:4].isdigit():
            return
        if (date := _DATE.match(text)) and len(date[1]) <= 2:
            self._first_fields.add(date[1])
            self._last_fields.add(date[3])
            fitting = tuple(order for order in self._orders if _day(date.groups(), order))
            self._orders = fitting or self._orders

    @property
    def possible_orders(self) -> tuple[DateOrder, ...]:
        """The orders that fit everything observed; never empty."""
        # Nearly any 13/01/24 could be in 2013, but years vary less than days do.
        if len(self._orders) == 1 or len(self._first_fields) < len(self._last_fields):
            return self._orders
        return tuple(order for order in self._orders if order != "ymd")

    def parse(self, text: str, order: DateOrder | None = None) -> datetime | None:
        """By default in the first possible order. It has a time zone only if the text has one."""
        if len(text) > _LONGEST:
            return None
        try:
            return _parse(text.strip(), order or self.possible_orders[0])
        except ValueError, ArithmeticError:
            return None

    def seconds(self, texts: list[str]) -> list[float] | None:
        """One conversation's timestamps, or None if they cannot order it."""
        first, *others = self.possible_orders
        seconds = self._seconds(texts, first)
        if seconds is None:
            self._remark(_UNREADABLE)
            return None
        for order in others if self._first_fields else ():
            rival = self._seconds(texts, order)
            if rival and _ranking(rival) != _ranking(seconds):
                value = next(t for t, a, b in zip(texts, seconds, rival, strict=True) if a != b)
                raise EmpathkitError(
                    f"{self._name}: the date {value.strip()} can be read in more than one way, "
                    "which changes the order of turns. "
                    f"Add --dates {'|'.join(self.possible_orders)}."
                )
        has_no_dates = all(":" in text and _CLOCK.fullmatch(text.strip()) for text in texts)
        if seconds and has_no_dates and _may_wrap(texts, max(seconds) - min(seconds)):
            self._remark(_UNDATED)
            return None
        return seconds

    def _remark(self, remark: str) -> None:
        if remark not in self._remarks:
            self._remarks.append(remark)

    def _seconds(self, texts: list[str], order: DateOrder) -> list[float] | None:
        seconds = []
        for text in texts:
            if (moment := self.parse(text, order)) is None:
                return None
            moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
            seconds.append((moment - _EPOCH).total_seconds())
        return seconds


def _may_wrap(clocks: list[str], span: float) -> bool:
    """Whether times with no date may run past midnight, past noon, or from minutes into hours."""
    whole_day = any(
        not text.strip()[-1].isdigit() or float(text.partition(":")[0]) > 12 for text in clocks
    )
    mixed = len({text.count(":") for text in clocks}) > 1
    return mixed or span > (12 if whole_day else 4) * 3600


def _ranking(seconds: list[float]) -> list[int]:
    return sorted(range(len(seconds)), key=seconds.__getitem__)


def _parse(text: str, order: DateOrder) -> datetime | None:
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        while abs(number) >= 1e11:  # milliseconds or finer, since as seconds it is past 5000 AD
            number /= 1000
        return _EPOCH + timedelta(seconds=number)
    if text[4:5] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if date := _DATE.match(text):
        day = _day(date.groups(), order)
        return day and _at(day, text[date.end() :] or "0:00")
    if _MONTH.search(text):
        from dateutil import parser  # slow to import and to run

        return parser.parse(text, default=_NO_DATE, tzinfos=lambda name, offset: offset)
    return _at(_NO_DATE, text)


@lru_cache(maxsize=4096)
def _day(fields: tuple[str, ...], order: DateOrder) -> datetime | None:
    layout = "ymd" if len(fields[0]) > 2 else order
    year, month, day = (int(fields[layout.index(part)]) for part in "ymd")
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return datetime(year, month, day)
    except ValueError:
        return None


def _at(day: datetime, text: str) -> datetime | None:
    clock = _CLOCK.fullmatch(text)
    if clock is None:
        return None
    hour = int(clock["hour"])
    if half := clock["half"]:
        hour = hour % 12 + (12 if half in "pP" else 0)
    if sign := clock["sign"]:
        east = timedelta(hours=int(clock["east_hours"]), minutes=int(clock["east_minutes"] or 0))
        day = day.replace(tzinfo=timezone(east if sign == "+" else -east))
    elif text.upper().endswith(("Z", "UTC", "GMT")):
        day = day.replace(tzinfo=UTC)
    second = float(clock["second"].replace(",", ".")) if clock["second"] else 0
    return day + timedelta(0, hour * 3600 + int(clock["minute"]) * 60 + second)
