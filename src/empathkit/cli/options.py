"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_READING = "Reading"

Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT...", help="Files, folders, zips or globs; - is standard input."),
]
Out = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .csv, .tsv, .jsonl, .json, .parquet or .xlsx file, or a .parts folder of Parquet. "
        "Without it, rows are drawn on a terminal and are JSON Lines in a pipe.",
    ),
]
Model = Annotated[str, Option(metavar="fast|FOLDER", help="The scorer.")]
DEVICES = "cpu|cuda|cuda:N"
Device = Annotated[str, Option(metavar=DEVICES, help="Where the models run.")]
Ray = Annotated[
    str | None,
    Option(
        metavar="ADDRESS|local",
        help="Run the models on the Ray cluster at HOST:PORT, or on one started for this run.",
    ),
]
Articles = Annotated[
    str | None,
    Option(metavar="FILE", help="For a Team Hawk model: a table of article_id and text."),
]
RankedArticles = Annotated[
    bool,
    Option(
        "--ranked-articles",
        help="The input's article_id is a rank, as in WASSA's 2023 test and 2024 dev files.",
    ),
]
Format = Annotated[
    str | None,
    Option(help="The input's format, if it is not recognised.", rich_help_panel=_READING),
]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="OURS=THEIRS",
        help="Which of a table's columns is text, speaker, conversation_id, turn_id, reply_to, "
        "timestamp or context. Repeat it for each.",
        rich_help_panel=_READING,
    ),
]
Gap = Annotated[
    str,
    Option(
        help="The silence that ends a conversation in a channel, such as 90m, 6h or 2d.",
        rich_help_panel=_READING,
    ),
]
Dates = Annotated[
    str | None,
    Option(metavar="dmy|mdy|ymd", help="How to read 01/02/24.", rich_help_panel=_READING),
]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.", rich_help_panel=_READING)]
