"""The queue of threads and the table of speakers, drawn for a person to read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from empathkit.cli.console import printable
from empathkit.cli.views import excerpt, heading
from empathkit.formats.columns import Row

_STATUS_STYLES = {
    "risk": "bold white on red",
    "unanswered": "bold red",
    "unsupported": "bold yellow",
    "unread": "bold magenta",
    "supported": "green",
    "no_need": "dim",
}
_SETTLED = ("supported", "no_need")
_TABLE_ROWS = 500  # a table is held whole while it is laid out


def threads(rows: Iterable[Row]) -> Iterator[RenderableType]:
    """Those who wait are shown in full. The rest take a line each."""
    counts: Counter[str] = Counter()
    for row in rows:
        status = row["status"]
        counts[status] += 1
        title = Text.assemble((status, _STATUS_STYLES[status]), "  ")
        title.append(printable(f"{row['speaker'] or 'Turn'} #{row['turn_id']}"), "bold")
        title.append(printable(f" in {row['conversation_id']} ({row['source']})"), "dim")
        said = excerpt(row["text"])
        if status in _SETTLED:
            line = title.append(f"  {said}")
            yield Padding(Text.assemble(line, no_wrap=True, overflow="ellipsis"), 0, expand=False)
            continue
        yield title
        lines = [Text(row["reason"], "italic"), *([Text(said)] if said else [])]
        yield Padding(Text("\n").join(lines), (0, 0, 1, 2), expand=False)
    tally = " · ".join(f"{count:,} {status}" for status, count in counts.items())
    yield Text(f"\n{tally or 'No conversations'}", "bold")


def speakers(rows: Iterable[Row]) -> Iterator[RenderableType]:
    for place, people in groupby(rows, _place):
        if place:
            yield heading(*place)
        while page := list(islice(people, _TABLE_ROWS)):
            yield Padding(_speaker_table(page), (0, 0, 1, 0), expand=False)


def _place(row: Row) -> tuple[str, str] | None:
    return None if row["conversation_id"] is None else (row["source"], row["conversation_id"])


def _speaker_table(rows: list[Row]) -> Table:
    table = Table(
        Column("Speaker", overflow="fold"),
        Column("Turns", justify="right"),
        "Sensibility",
        "95% interval",
        Column("Empathy", justify="right"),
        Column("Support\nreceived", justify="right"),
        Column("Mood\nchange", justify="right"),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        is_known = row["sensibility"] is not None
        table.add_row(
            Text(printable(row["speaker"])),
            f"{row['turns']:,}",
            f"{row['sensibility']:.2f} {row['sensibility_level']}" if is_known else "",
            f"{row['sensibility_low']:.1f} to {row['sensibility_high']:.1f}" if is_known else "",
            _figure(row["empathy"], ".1f"),
            _figure(row["support_received"], ".1f"),
            _figure(row["polarity_change"], "+z.1f"),
        )
    return table


def _figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
