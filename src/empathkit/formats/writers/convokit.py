"""A ConvoKit corpus folder, with every column but the text and speaker as utterance metadata."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from empathkit.conversation import Conversation, Turn
from empathkit.formats.columns import Columns, Row
from empathkit.formats.json_fields import iso_time
from empathkit.formats.ordering import spoken_order
from empathkit.formats.writers.values import UnwritableError, as_json, mended

_FILES = {"utterances.jsonl", "speakers.json", "conversations.json", "corpus.json", "index.json"}
_NOT_META = ("text", "speaker")
_NO_SPEAKER = "[unknown]"
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_JSON_TYPES = (bool, int, float, list, dict)


class _Entry(NamedTuple):
    """What linking needs of a row. The rest waits on disk."""

    row: int
    turn_id: str
    reply_to: str | None
    round: int


_Conversations = dict[tuple[str | None, str], list[_Entry]]  # by source and conversation id


def check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    names = {each.name for each in path.iterdir()} - {".DS_Store"} if path.is_dir() else None
    if names not in (set(), _FILES):
        raise UnwritableError(
            "it exists and holds something other than a ConvoKit corpus. Name a new folder."
        )


def write(rows: Iterable[Row], columns: Columns, path: Path) -> None:
    if not {"conversation_id", "turn_id", "text"} <= columns.keys():
        raise UnwritableError("a ConvoKit corpus holds turns, and these rows are not. Write .csv.")
    conversations: _Conversations = defaultdict(list)
    speakers: dict[str, Any] = {}
    types: dict[str, set[type]] = {name: set() for name in columns if name not in _NOT_META}
    # A reply can stand above its parent, so links are known only after the last row.
    with TemporaryFile(dir=path.parent) as bodies:
        for number, row in enumerate(rows):
            entry = _Entry(number, row["turn_id"], row.get("reply_to"), row.get("round") or 0)
            conversations[row.get("source"), row["conversation_id"]].append(entry)
            body = _body(row)
            speakers.setdefault(body["speaker"], _described({}))
            for seen, value in zip(types.values(), body["meta"].values(), strict=True):
                seen.add(type(value))
            bodies.write(_ascii_json(body) + b"\n")
        links, described = _link(conversations)
        bodies.seek(0)
        with (path / "utterances.jsonl").open("wb") as file:
            file.writelines(
                link[:-1] + b"," + body[1:] for link, body in zip(links, bodies, strict=True)
            )
    for name, content in (
        ("speakers.json", speakers),
        ("conversations.json", described),
        ("corpus.json", {}),
        ("index.json", _index(types)),
    ):
        (path / name).write_bytes(_ascii_json(content))


def _body(row: Row) -> Row:
    meta = dict(row)
    return {
        "text": meta.pop("text") or "",
        "speaker": meta.pop("speaker", None) or _NO_SPEAKER,
        "timestamp": _seconds(row.get("timestamp")),
        "meta": meta,
        "vectors": [],
    }


def _seconds(timestamp: str | None) -> int | None:
    time = iso_time(timestamp)
    return None if time is None else int(datetime.fromisoformat(time).timestamp())


def _link(conversations: _Conversations) -> tuple[list[bytes], dict[str, Any]]:
    """Each row's ids as a JSON object, and each conversation's description."""
    given_ids = [entry.turn_id for entries in conversations.values() for entry in entries]
    ids_repeat = len(set(given_ids)) < len(given_ids)
    links = [b""] * len(given_ids)
    described = {}
    conversation_ids: Counter[str] = Counter()
    utterance_ids: Counter[str] = Counter()
    for (source, given), entries in conversations.items():
        name = _unused(given, conversation_ids)
        described[name] = _described({"source": source, "conversation_id": given})
        _sort(entries)
        linked = Conversation.link(name, [Turn(e.turn_id, None, None, e.reply_to) for e in entries])
        prefix = f"{name}/" if ids_repeat else ""
        ids = [_unused(f"{prefix}{turn.turn_id}", utterance_ids) for turn in linked.turns]
        for at, (given_at, follows) in enumerate(zip(linked.given_at, linked.follows, strict=True)):
            parent = ids[follows or 0] if at else None  # an orphan hangs from the root
            link = {"id": ids[at], "conversation_id": name, "reply-to": parent}
            links[entries[given_at].row] = _ascii_json(link)
    return links, described


def _sort(entries: list[_Entry]) -> None:
    """Into reading order, which a table's rows need not be in."""
    order = spoken_order([Turn(str(entry.turn_id), None) for entry in entries], None)
    entries[:] = sorted((entries[at] for at in order), key=lambda entry: entry.round)


def _unused(wanted: str, used: Counter[str]) -> str:
    name = wanted = str(wanted) if str(wanted).isascii() else mended(wanted)
    while name in used:
        used[wanted] += 1
        name = f"{wanted}~{used[wanted]}"
    used[name] = 1
    return name


def _described(meta: Row) -> Row:
    return {"meta": meta, "vectors": []}


def _index(types: dict[str, set[type]]) -> Row:
    def names(seen: set[type]) -> list[str]:
        return sorted({str(each if each in _JSON_TYPES else str) for each in seen - {type(None)}})

    return {
        "utterances-index": {name: names(seen) for name, seen in types.items()},
        "speakers-index": {},
        "conversations-index": {"source": [str(str)], "conversation_id": [str(str)]},
        "overall-index": {},
        "version": 1,
        "vectors": [],
    }


def _ascii_json(value: Any) -> bytes:
    """ConvoKit opens its files in the system's encoding."""
    data = as_json(value)
    if data.isascii():
        return data
    return _NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], data.decode()).encode()
