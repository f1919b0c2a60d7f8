"""Rows drawn for a person to read."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from empathkit.cli.console import printable
from empathkit.formats.columns import Row

# They differ by more than colour.
_EVIDENCE_STYLES = {
    "reaction": "bold magenta",
    "interpretation": "underline cyan",
    "exploration": "italic green",
}
_NOTES = {"empty": "no text", "deleted": "deleted", "not_english": "not English"}
_STRENGTH = {1: "weak", 2: "strong"}
_EXCERPT = 300

View = Callable[[Iterable[Row]], Iterator[RenderableType]]


def draw(view: View, rows: Iterable[Row], before_each: Callable[[], None]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show an emoji
    console = Console(highlight=False)
    for part in view(rows):
        before_each()
        console.print(part)


def turns(rows: Iterable[Row]) -> Iterator[RenderableType]:
    for (source, name), conversation in groupby(rows, itemgetter("source", "conversation_id")):
        yield heading(source, name)
        for row in conversation:
            title = Text.assemble((printable(row["speaker"] or "Turn"), "bold"))
            answers = f" → #{row['reply_to']}" if row["reply_to"] else ""
            title.append(printable(f"  #{row['turn_id']}{answers}  round {row['round']}"), "dim")
            if row["risk"]:
                title.append("  ").append(" MAY BE IN DANGER ", "bold white on red")
            yield title
            yield _scored_text(row)


def excerpt(text: str | None) -> str:
    said = printable(" ".join((text or "").split()))
    return said if len(said) <= _EXCERPT else said[:_EXCERPT] + "…"


def drafts(rows: Iterable[Row]) -> Iterator[RenderableType]:
    for row in rows:
        if row["rank"] in (1, None):
            yield heading(row["source"], row["conversation_id"])
            who = printable(f"To {row['reply_to_speaker'] or 'turn'} #{row['reply_to']}: ")
            yield Text.assemble((who, "bold"), (excerpt(row["reply_to_text"]), "dim"), "\n")
        if row["text"]:
            yield Text(f"Draft {row['rank']}", "bold")
            yield _scored_text(row)
        else:
            style = "bold red" if row["note"] == "risk" else "yellow"
            yield Padding(Text(row["guidance"], style), (0, 0, 1, 2), expand=False)


def agreements(rows: Iterable[Row]) -> Iterator[RenderableType]:
    table = Table(
        "Score", "Labels", "Metric", "Value", "95% interval", "Turns", "Conversations", box=None
    )
    for row in rows:
        value = "undefined" if row["value"] is None else f"{row['value']:.3f}"
        interval = "" if row["low"] is None else f"{row['low']:.3f} to {row['high']:.3f}"
        counts = f"{row['turns']:,}", f"{row['conversations']:,}"
        table.add_row(
            row["score"], Text(printable(row["column"])), row["metric"], value, interval, *counts
        )
    yield table


def heading(source: str, conversation_id: str) -> Rule:
    return Rule(Text(printable(f"{conversation_id} ({source})")), align="left", style="dim")


def _scored_text(row: Row) -> RenderableType:
    text = Text(printable(row["text"] or ""))
    for span in row["evidence"]:
        text.stylize(_EVIDENCE_STYLES[span["kind"]], span["start"], span["end"])
    text.rstrip()
    lines = [text] if text else []
    if row["note"]:
        lines.append(Text(f"Not scored: {_NOTES[row['note']]}", "yellow"))
    else:
        forms = {"empathy": ".1f", "intensity": ".1f", "polarity": "+.1f", "support": ".1f"}
        figures = [
            f"{name} {row[name]:{form}}" for name, form in forms.items() if row[name] is not None
        ]
        lines.append(Text(" · ".join(filter(None, [row["emotion"], *figures])), "dim"))
        # Each kind is named in the style of its evidence, so this line is also the key.
        kinds = [
            Text(f"{_STRENGTH[level]} {kind}", style)
            for kind, style in _EVIDENCE_STYLES.items()
            if (level := row[f"{kind}_level"])
        ]
        lines += [Text(", ").join(kinds)] if kinds else []
    return Padding(Text("\n").join(lines), (0, 0, 1, 2), expand=False)
