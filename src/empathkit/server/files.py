"""Where uploads lie while they are read, and how large they may turn out to be."""

import io
import os
import re
import shutil
import signal
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from contextlib import chdir, closing, suppress
from functools import cache
from itertools import chain, count
from pathlib import Path

from empathkit.errors import EmpathkitError
from empathkit.formats.source import Source
from empathkit.server.work import TooLargeError

MEMORY = Path("/dev/shm")
_ROOM_BYTES = 2_000_000_000  # a container's is often 64 MB
_WORKER_BYTES = 6_000_000_000
_UNSAFE = re.compile(r"^[-.]|[^\w .,()\[\]+@-]")
_NAME_BYTES = 240  # file systems take 255
_ZIP_DEPTH = 2  # a workbook in a zip; nothing deeper is read


@cache
def working_folder() -> Path:
    """A folder that is held in memory, where the system has one."""
    if os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free >= _ROOM_BYTES:
        return MEMORY
    return Path(tempfile.gettempdir())


def spill_to_working_folder() -> None:
    """For every temporary SQLite database of this process."""
    if working_folder() == MEMORY:
        with closing(sqlite3.connect("")) as database:
            database.execute(f"PRAGMA temp_store_directory = '{MEMORY}'")


def read_files(
    work: Callable[[list[str]], bytes],
    files: Sequence[tuple[str, bytes]],
    folder: Path,
    most_bytes: int,
) -> bytes:
    """For a process of its own. From inside `folder`, results name no path of the server's."""
    _limit_this_process(most_bytes)
    # The Slack reader looks for a list of users up to two folders above a file.
    (inside := folder / "upload" / "channel").mkdir(parents=True)
    try:
        with chdir(inside):
            names = [_save(name, content) for name, content in files]
            left = most_bytes
            for name in names:
                left -= _unpacked_size(Source(name, Path(name)), left, _ZIP_DEPTH)
            if left < 0:
                _refuse(most_bytes)
            return work(names)
    finally:
        shutil.rmtree(folder)  # the server does too, but it may have been killed


def _save(given: str, content: bytes) -> str:
    ending = re.split(r"[/\\]", given)[-1].encode(errors="replace")[-_NAME_BYTES:]
    name = _UNSAFE.sub("_", ending.decode(errors="ignore")) or "upload"
    numbered = (f"{number}-{name}" for number in count(2))
    name = next(each for each in chain([name], numbered) if not Path(each).exists())
    Path(name).write_bytes(content)
    return name


def _unpacked_size(source: Source, most: int, depth: int) -> int:
    """Stops counting once it is past `most`. Damage is left for the reader to name."""
    size = 0
    with suppress(EmpathkitError, zipfile.BadZipFile, RuntimeError, ValueError):
        is_zip, content = depth > 0 and source.magic.startswith(b"PK"), io.BytesIO()
        with source.open() as file:
            while size <= most and (block := file.read(1 << 20)):
                size += content.write(block) if is_zip else len(block)
        if size <= most and is_zip:
            with zipfile.ZipFile(content) as archive:
                top, size = zipfile.Path(archive), 0
                for member in archive.infolist():
                    if size <= most and not member.is_dir():
                        inner = Source(source.name, top / member.filename)
                        size += _unpacked_size(inner, most - size, depth - 1)
    return size


def _refuse(most_bytes: int) -> None:
    raise TooLargeError(
        f"That unpacks to over {most_bytes:,} bytes. Send it in parts, or use the command line."
    )


def _limit_this_process(most_bytes: int) -> None:
    """Parquet and workbooks can repeat one stored value without end, which no size foretells."""
    with suppress(ImportError, ValueError, OSError):  # not every system has these
        import resource

        signal.signal(signal.SIGXFSZ, lambda *_: _refuse(most_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 * most_bytes,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (_WORKER_BYTES,) * 2)
