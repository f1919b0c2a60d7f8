"""Writes the same turns in each format that empathkit reads, for timing its readers."""

import html
import json
from collections.abc import Callable, Iterable
from compression import zstd
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars
from harness import Row, write_csv

from empathkit.formats.writers import Output


def _lines(path: Path, items: Iterable[Any]) -> Path:
    data = "".join(json.dumps(item) + "\n" for item in items).encode()
    path.write_bytes(zstd.compress(data) if path.suffix == ".zst" else data)
    return path


def _text(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def _threads(rows: list[Row]) -> Iterable[tuple[str, list[Row]]]:
    return ((name, list(turns)) for name, turns in groupby(rows, itemgetter("conversation_id")))


def _time(row: Row) -> datetime:
    return datetime.fromtimestamp(row["timestamp"], UTC)


def reddit(folder: Path, rows: list[Row]) -> Path:
    posts, comments = [], []
    for row in sorted(rows, key=itemgetter("timestamp")):
        item = {"id": row["turn_id"], "author": row["speaker"], "created_utc": row["timestamp"]}
        name, parent = row["conversation_id"], row["reply_to"]
        if parent is None:
            posts.append(item | {"id": name, "title": "", "selftext": row["text"]})
        else:
            parent = f"t3_{name}" if parent == name else f"t1_{parent}"
            comments.append(
                item | {"link_id": f"t3_{name}", "parent_id": parent, "body": row["text"]}
            )
    _lines(folder / "submissions.zst", posts)
    _lines(folder / "comments.zst", comments)
    return folder


def _table(extension: str) -> Callable[[Path, list[Row]], Path]:
    def write(folder: Path, rows: list[Row]) -> Path:
        frame, path = polars.DataFrame(rows, infer_schema_length=None), folder / f"t.{extension}"
        (frame.write_excel if extension == "xlsx" else frame.write_parquet)(path)
        return path

    return write


def _convokit(folder: Path, rows: list[Row]) -> Path:
    turns = [row | {"timestamp": str(row["timestamp"])} for row in rows]
    Output(folder / "c.convokit").write(turns, dict.fromkeys(rows[0], "text"))
    return folder / "c.convokit"


def _discord(folder: Path, rows: list[Row]) -> Path:
    messages = [
        {
            "id": row["turn_id"],
            "type": "Default",
            "timestamp": _time(row).isoformat(),
            "content": row["text"],
            "author": {"id": row["speaker"], "name": row["speaker"], "isBot": False},
        }
        for row in rows
    ]
    export = {"guild": {"id": "1"}, "channel": {"id": "2", "name": "chat"}, "messages": messages}
    return _text(folder / "d.json", [json.dumps(export, indent=2)])


def _slack(folder: Path, rows: list[Row]) -> Path:
    _lines(folder / "users.json", [[]])
    _lines(folder / "channels.json", [[{"id": "C1", "name": "chat"}]])
    (folder / "chat").mkdir()
    for day, turns in groupby(rows, lambda row: _time(row).date()):
        messages = [
            {
                "type": "message",
                "user": row["speaker"],
                "text": row["text"],
                "ts": f"{row['timestamp']}.000100",
            }
            for row in turns
        ]
        _lines(folder / "chat" / f"{day}.json", [messages])
    return folder


def _discourse(folder: Path, rows: list[Row]) -> Path:
    for name, turns in _threads(rows):
        posts = [
            {
                "username": row["speaker"],
                "cooked": f"<p>{html.escape(row['text'])}</p>",
                "post_number": number,
            }
            for number, row in enumerate(turns, 1)
        ]
        _lines(folder / f"{name}.json", [{"id": name, "post_stream": {"posts": posts}}])
    return folder


def _messages(folder: Path, rows: list[Row]) -> Path:
    chats = (
        {
            "messages": [
                {"role": "user", "name": row["speaker"], "content": row["text"]} for row in turns
            ]
        }
        for _, turns in _threads(rows)
    )
    return _lines(folder / "m.jsonl", chats)


def _whatsapp(folder: Path, rows: list[Row]) -> Path:
    lines = (f"{_time(row):%d/%m/%Y, %H:%M} - {row['speaker']}: {row['text']}" for row in rows)
    return _text(folder / "w.txt", lines)


def _webvtt(folder: Path, rows: list[Row]) -> Path:
    cues = (
        f"{at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}.000 --> 99:00:00.000\n"
        f"<v Speaker {at % 2}>{html.escape(row['text'])}\n"
        for at, row in enumerate(rows)
    )
    return _text(folder / "v.vtt", ["WEBVTT\n", *cues])


def _wassa(folder: Path, rows: list[Row]) -> Path:
    turns = [
        {"conversation_id": name, "turn_id": at, "text": row["text"], "speaker_number": 1}
        | {"article_id": 1.0, "speaker_id": row["speaker"], "essay_id": 1.0}
        for name, thread in _threads(rows)
        for at, row in enumerate(thread)
    ]
    polars.DataFrame(turns).write_csv(folder / "w.tsv", separator="\t")
    return folder / "w.tsv"


EXPORTS: dict[str, Callable[[Path, list[Row]], Path]] = {
    "csv": lambda folder, rows: write_csv(folder / "t.csv", rows),
    "json": lambda folder, rows: _lines(folder / "t.jsonl", rows),
    "xlsx": _table("xlsx"),
    "parquet": _table("parquet"),
    "wassa": _wassa,
    "reddit": reddit,
    "convokit": _convokit,
    "discord": _discord,
    "slack": _slack,
    "discourse": _discourse,
    "messages": _messages,
    "whatsapp": _whatsapp,
    "webvtt": _webvtt,
    "transcript": lambda folder, rows: _text(
        folder / "t.txt", (f"Speaker {at % 2}: {row['text']}" for at, row in enumerate(rows))
    ),
}
