"""The date and time that open a WhatsApp line, which follow the phone's locale."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, get_args

from empathkit.formats.dates import Dates
from empathkit.formats.record import DateOrder, ReadOptions
from empathkit.formats.source import Source

_DATE = r"(?P<date>\d{1,4}\u200f?[/.-] ?\d{1,2}\u200f?[/.-] ?\d{1,4})"
_WORDS = r"[^\d\[\]:\n-]{0,20}"
_CLOCK = rf"(?P<clock>{_WORDS}(?<!\d)\d\d?[:.]\d\d(?:[:.]\d\d)?(?!\d){_WORDS}?)"
_PATTERNS = [
    re.compile(rf"(?P<marks>[\u200e\u200f\ufeff]{{0,3}}){opening}{stamp}{closing}")
    for opening, closing in ((r"\[", r"\]:? ?"), ("", r"\s[-–]\s"), ("", ": "))
    for stamp in (_DATE + _CLOCK, rf"(?=\d){_CLOCK}(?<!\d){_DATE}")
]
_CLOCK_PARTS = re.compile(r"(\D*)(\d+)[:.](\d+)(?:[:.](\d+))?(\D*)")
# Of the two hours that a 12-hour time can be, the one nearer the middle of its period is meant.
_PERIODS = {
    word: middle
    for middle, words in (
        (5.5, "am 上午 早上 凌晨 清晨 午前 오전 ص öö vorm morgens πμ sa pg fm damanhã damadrugada"),
        (5.5, "delamañana delamadrugada inthemorning पूर्वाह्न قظ"),
        (17.5, "pm 下午 傍晚 晚上 午後 오후 م ös nachm abends μμ ch ptg em datarde danoite"),
        (17.5, "delatarde delanoche intheafternoon intheevening अपराह्न بظ"),
        (12, "中午 mittags noon delmediodía meiodia"),
        (0, "nachts atnight midnight meianoite"),
    )
    for word in words.split()
}
_ORDER_NAMES = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
_ANY_DATES = Dates("", None)


class Header(NamedTuple):
    date: str  # as text, since one line rarely tells the day from the month
    clock: timedelta
    marked: bool  # iOS puts U+200E before a line with an attachment
    line: int
    end: int


@dataclass(frozen=True)
class Layout:
    """One file keeps to one. A line in another layout was pasted into a message."""

    pattern: re.Pattern[str]

    @classmethod
    def of(cls, line: str) -> Layout | None:
        return next((each for each in map(cls, _PATTERNS) if each.header(line, 0)), None)

    def header(self, line: str, number: int) -> Header | None:
        if not (found := self.pattern.match(line)):
            return None
        date, clock = _date(found["date"]), _clock(found["clock"])
        if date is None or clock is None:
            return None
        return Header(date, clock, "\u200e" in found["marks"], number, found.end())


class Calendar:
    """Settles the order of day, month and year from every header, and whether it is a message's."""

    def __init__(
        self,
        source: Source,
        headers: Iterable[tuple[Header, bool]],
        options: ReadOptions,
        remarks: list[str],
    ) -> None:
        dates = Dates(source, options.dates)
        self._source, self._day = source, cache(dates.parse)
        self._days: list[list[Header]] = []  # each day's first message and its last
        for header, is_message in headers:
            if is_message and self._days and self._days[-1][0].date == header.date:
                self._days[-1][1] = header
                continue
            dates.observe(header.date)
            if is_message:
                self._days.append([header, header])
        self._order = self._choose(dates.possible_orders, options.gap, remarks)

    def timestamp(self, header: Header) -> str:
        return self._moment(header, self._order).isoformat()

    def _choose(
        self, orders: tuple[DateOrder, ...], gap: timedelta, remarks: list[str]
    ) -> DateOrder:
        silences = {order: self._silences(order) for order in orders}
        # A chat runs forwards, but for a phone that changes time zone.
        steps_back = {
            order: sum(silence < -timedelta(days=1) for silence in silences[order])
            for order in orders
        }
        best, *rivals = (each for each in orders if steps_back[each] == min(steps_back.values()))
        for rival in rivals:
            for (first, _), one, other in zip(
                self._days[1:], silences[best], silences[rival], strict=True
            ):
                if (one > gap) != (other > gap):
                    raise self._source.error(
                        f"the date {first.date} can be {_ORDER_NAMES[best]} or "
                        f"{_ORDER_NAMES[rival]}, which changes how the chat is split into "
                        f"conversations. Add --dates {best} or --dates {rival}.",
                        f"line {first.line}",
                    )
        for rival in rivals:
            if any(self._moment(day, best) != self._moment(day, rival) for day, _ in self._days):
                remarks.append(
                    f"Dates are assumed to be {_ORDER_NAMES[best]}. If they are "
                    f"{_ORDER_NAMES[rival]}, add --dates {rival}; only the timestamps change."
                )
        return best

    def _silences(self, order: DateOrder) -> list[timedelta]:
        """From each day's last message to the next day's first."""
        spans = [[self._moment(header, order) for header in day] for day in self._days]
        return [after[0] - before[1] for before, after in pairwise(spans)]

    def _moment(self, header: Header, order: DateOrder) -> datetime:
        if (day := self._day(header.date, order)) is None:
            raise self._source.error(
                f"the date {header.date} is not {_ORDER_NAMES[order]}. Give the right order with "
                "--dates, or keep exports from different phones in separate files.",
                f"line {header.line}",
            )
        return day + header.clock


@lru_cache(maxsize=1024)
def _date(text: str) -> str | None:
    """In ASCII digits, if it is a date in any order."""
    date = "".join(str(unicodedata.decimal(each, each)) for each in text if each not in " \u200f")
    return date if any(_ANY_DATES.parse(date, order) for order in get_args(DateOrder)) else None


@lru_cache(maxsize=4096)
def _clock(text: str) -> timedelta | None:
    ((before, *numbers, after),) = _CLOCK_PARTS.findall(text)
    hour, minute, second = (int(each or 0) for each in numbers)
    if hour > 24 or minute > 59 or second > 59:
        return None
    middle = _PERIODS.get(_letters(after), _PERIODS.get(_letters(before)))
    if middle is not None and hour <= 12:
        hour = hour % 12 + (0 if (hour % 12 - middle + 6) % 24 < 12 else 12)
    return timedelta(0, hour % 24 * 3600 + minute * 60 + second)


def _letters(text: str) -> str:
    return "".join(each for each in text.lower() if unicodedata.category(each)[0] in "LM")
