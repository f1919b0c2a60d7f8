"""The ratings file: JSON Lines, with the study first and then each rating as it was given."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout
from pydantic import ValidationError

from empathkit.errors import EmpathkitError
from empathkit.evaluation.rating.study import Attribute, Rating, Study
from empathkit.formats.limits import LINE_CHARACTERS
from empathkit.formats.writers import WRITERS, staging
from empathkit.formats.writers.values import UnwritableError, as_json

FORMAT_VERSION = 1
_FORMAT = "empathkit-ratings"
_PRIVATE = 0o600

Given = dict[tuple[int, int, Attribute], int]  # by dialogue, reply and attribute


@dataclass
class Ledger:
    path: Path
    study: Study
    given: dict[str, Given] = field(default_factory=dict)  # by rater; the latest of each stands
    is_model: dict[str, bool] = field(default_factory=dict)
    cut_off: bytes = b""  # a last line that a crash left unfinished

    @classmethod
    def create(cls, path: Path, study: Study) -> Ledger:
        header = {"format": _FORMAT, "format_version": FORMAT_VERSION, **study.model_dump()}
        with staging.reporting(str(path)):
            if len(line := as_json(header) + b"\n") >= LINE_CHARACTERS:
                raise UnwritableError(
                    f"the dialogues take over {LINE_CHARACTERS:,} bytes. Ask for fewer with -n."
                )
            path.touch(_PRIVATE)
            path.chmod(_PRIVATE)  # an empty file may have been there
            _append(path, line)
        return cls(path, study)

    @classmethod
    def read(cls, path: Path) -> Ledger:
        try:
            with path.open("rb") as file:
                ledger = cls(path, _study(path, file.readline(LINE_CHARACTERS)))
                for number, line in enumerate(file, 2):
                    ledger._read_line(number, line)
        except OSError as error:
            raise EmpathkitError(
                f"{path}: {error.strerror}. Name a ratings file that you can read."
            ) from error
        return ledger

    def add(self, rating: Rating) -> None:
        """It is on the disk by the time this returns. The caller holds `sole_writer`."""
        with staging.reporting(str(self.path)):
            _append(self.path, as_json(rating.model_dump()) + b"\n")
        self._note(rating)

    def drop_cut_off(self) -> None:
        with staging.reporting(str(self.path)):
            os.truncate(self.path, self.path.stat().st_size - len(self.cut_off))
        self.cut_off = b""

    def _read_line(self, number: int, line: bytes) -> None:
        try:
            rating = Rating.model_validate_json(line)
            self.study.dialogues[rating.dialogue].replies[rating.reply]
        except ValidationError, IndexError:
            if not line.endswith(b"\n"):
                self.cut_off = line
            elif line.strip():
                raise EmpathkitError(
                    f"{self.path}, line {number:,}: it is not a rating of these dialogues. Mend "
                    "the line or take it out."
                ) from None
        else:
            self._note(rating)

    def _note(self, rating: Rating) -> None:
        self.is_model[rating.rater] = rating.model or self.is_model.get(rating.rater, False)
        given = self.given.setdefault(rating.rater, {})
        given[rating.dialogue, rating.reply, rating.attribute] = rating.rating


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuses a path that cannot take ratings. The lock goes with its process, even in a crash."""
    with ExitStack() as stack:
        with staging.reporting(str(path)):
            if WRITERS.get(path.suffix[1:].lower()) not in (None, WRITERS["jsonl"]):
                raise UnwritableError(
                    "ratings are kept as JSON Lines, so end the name with .jsonl. --summary and "
                    "--each write other formats from that file."
                )
            if str(path) == "-" or (path.exists() and not path.is_file()):
                raise UnwritableError("ratings are kept in a file. Name one.")
            staging.check(path, ())
            real = Path(os.path.realpath(path))
            try:
                stack.enter_context(FileLock(real.with_name(f".{real.name}.lock"), blocking=False))
            except Timeout:
                raise UnwritableError(
                    "another `empathkit rate` is serving it. Use its page, or stop it."
                ) from None
        yield


def _study(path: Path, line: bytes) -> Study:
    header: Any
    try:
        header = orjson.loads(line)
        is_ours = header["format"] == _FORMAT and isinstance(header["format_version"], int)
    except ValueError, LookupError, TypeError:
        is_ours = False
    if not is_ours:
        raise EmpathkitError(
            f"{path}: it is not a ratings file, or its first line is damaged. Name one that "
            "`empathkit rate -o` made, or start a new one under another name."
        )
    if header["format_version"] > FORMAT_VERSION:
        raise EmpathkitError(
            f"{path}: the ratings have format version {header['format_version']}, and this "
            f"empathkit reads version {FORMAT_VERSION}. Upgrade empathkit."
        )
    try:
        return Study.model_validate(header)
    except ValidationError:
        raise EmpathkitError(
            f"{path}, line 1: the list of dialogues is damaged. Restore the file from a copy."
        ) from None


def _append(path: Path, line: bytes) -> None:
    # Opened anew each time, so that nothing is written to a file that has been deleted.
    with path.open("r+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line
        try:
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)  # half a line would spoil the next
            raise
