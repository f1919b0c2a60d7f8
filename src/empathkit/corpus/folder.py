"""A corpus folder: how it is written, recognised and opened."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from empathkit.corpus.records import PARTS, LabelledThread, LabelledTurn, Part, Split, Subset
from empathkit.errors import EmpathkitError

FORMAT_VERSION = 1
MANIFEST, CARD = "manifest.json", "README.md"
_FORMAT = "empathkit-corpus"
_FILES = {part: f"{part[0]}-{part[1]}.jsonl" for part in PARTS}


def append(folder: Path, part: Part, thread: LabelledThread) -> None:
    with (folder / _FILES[part]).open("ab") as file:
        file.write(orjson.dumps(thread, option=orjson.OPT_APPEND_NEWLINE))


def finish(folder: Path, card: str, scorer: str) -> None:
    for name in _FILES.values():
        (folder / name).touch()
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "scorer": scorer,
        "sha256": {name: _digest(folder / name) for name in _FILES.values()},
    }
    (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    (folder / CARD).write_bytes(card.encode())


def is_replaceable(path: Path) -> bool:
    """Nothing is there, or an empty folder, or a corpus with nothing of the user's in it."""
    if not path.is_dir():
        return not path.exists()
    names = {each.name for each in path.iterdir()} - {".DS_Store"}
    return not names or (names <= {MANIFEST, CARD, *_FILES.values()} and bool(_manifest(path)))


def open_corpus(folder: str | Path, subset: Subset, split: Split) -> Iterator[LabelledThread]:
    """The threads of one split of one set. The file is checked before any is given."""
    folder = Path(folder)
    if (name := _FILES.get((subset, split))) is None:
        raise EmpathkitError(
            f"{folder}: a corpus has no {subset} {split}. Choose single or multi, and train, "
            "validation or test."
        )
    if not (manifest := _manifest(folder)):
        raise EmpathkitError(
            f"{folder}: it is not a corpus, or its {MANIFEST} is damaged. Name a folder made by "
            "`empathkit corpus`."
        )
    if manifest["format_version"] > FORMAT_VERSION:
        raise EmpathkitError(
            f"{folder}: the corpus has format version {manifest['format_version']}, and this "
            f"empathkit reads version {FORMAT_VERSION}. Upgrade empathkit."
        )
    try:
        is_whole = _digest(folder / name) == manifest["sha256"][name]
    except OSError, LookupError, TypeError:
        is_whole = False
    if not is_whole:
        raise _damaged(folder / name, "it is missing or does not match its checksum")
    return _threads(folder / name)


def _threads(path: Path) -> Iterator[LabelledThread]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                given = orjson.loads(line)
                turns = [LabelledTurn(**turn) for turn in given["turns"]]
                thread = LabelledThread(given["conversation_id"], turns)
            except ValueError, LookupError, TypeError:
                raise _damaged(path, f"line {number:,} is not a thread") from None
            yield thread


def _damaged(path: Path, problem: str) -> EmpathkitError:
    return EmpathkitError(f"{path}: the corpus is damaged: {problem}. Copy or build it again.")


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        content = orjson.loads((folder / MANIFEST).read_bytes())
        is_ours = content["format"] == _FORMAT and isinstance(content["format_version"], int)
    except OSError, ValueError, LookupError, TypeError:
        return None
    return content if is_ours else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
