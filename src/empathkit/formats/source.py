"""One file or folder to read, on disk or inside a zip."""

import codecs
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO, Any, cast

from empathkit.errors import EmpathkitError
from empathkit.formats import limits

_BLOCK = 1 << 16
_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # the only text that has zero bytes
_DUMP_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # as Reddit's need
_DAMAGED = (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, zstd.ZstdError)


@dataclass(frozen=True)
class Source:
    """It can be read any number of times. `.gz` and `.zst` files are unpacked on the way."""

    name: str  # for messages and the `source` column
    path: Path | zipfile.Path

    def error(self, problem: str, place: str | None = None) -> EmpathkitError:
        """`problem` says what is wrong and then the cure, and quotes none of the user's text."""
        return EmpathkitError(f"{self.name}{f', {place}' if place else ''}: {problem}")

    def child(self, name: str) -> Source:
        return Source(f"{self.name.rstrip('/')}/{name}", self.path / name)

    def children(self) -> list[Source]:
        """A folder's entries by name, less hidden ones and those that macOS and Office leave."""
        if isinstance(self.path, zipfile.Path):
            names = sorted(_zip_folders(self.path.root).get(self.path.at.rstrip("/"), []))
        else:
            names = sorted(entry.name for entry in self.path.iterdir())
        return [self.child(name) for name in names if not name.startswith((".", "__MACOSX", "~$"))]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                file: Any = stack.enter_context(self.path.open("rb"))
                magic = file.peek(4)[:4]
                if magic.startswith(_GZIP):
                    file = io.BufferedReader(_Capped(self, file, gzip.GzipFile(fileobj=file)))
                elif magic == _ZSTANDARD:
                    unpacked = zstd.ZstdFile(file, options=_DUMP_WINDOW)
                    file = io.BufferedReader(_Capped(self, file, unpacked))
                yield file
        except _DAMAGED as error:
            raise self.error("it is cut off or damaged. Download or export it again.") from error
        except OSError as error:
            raise self.error(f"{error.strerror}. Check the path and its permissions.") from error

    @cached_property
    def magic(self) -> bytes:
        """The first bytes of a file; none for a folder."""
        if self.path.is_dir():
            return b""
        with self.open() as file:
            return file.read(1024)

    @cached_property
    def head(self) -> str:
        """The start of a file as text, for recognising it; empty for a folder or a binary file."""
        if not self.magic or (b"\0" in self.magic[:200] and not self.magic.startswith(_MARKS)):
            return ""
        with self.open() as file:
            sample = _sample(file)
        return sample.decode(_encoding(sample), errors="ignore").rstrip("\0")

    @cached_property
    def encoding(self) -> str:
        with self.open() as file:
            samples = iter(partial(_sample, file), b"")
            return _encoding(next((sample for sample in samples if not sample.isascii()), b""))

    def lines(self) -> Iterator[str]:
        """The file's lines, each with its own line ending."""
        with self.text() as file:
            read = partial(file.readline, limits.LINE_CHARACTERS)
            for number, line in enumerate(iter(read, ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise self.error(
                        f"the line is over {limits.LINE_CHARACTERS:,} characters long. "
                        "Put one record on each line.",
                        f"line {number}",
                    )
                yield line

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        with self.open() as file:
            try:
                yield io.TextIOWrapper(file, encoding, newline="")
            except UnicodeError as error:
                raise self.error(
                    "the text is cut off or mixes encodings. Save it again as UTF-8.",
                    f"before byte {file.tell():,}" if file.seekable() else None,
                ) from error


@lru_cache(maxsize=1)
def _zip_folders(archive: zipfile.ZipFile) -> dict[str, list[str]]:
    """Each folder's entries. `zipfile.Path` goes through the whole archive for every listing."""
    folders: dict[str, list[str]] = {}
    for entry in dict.fromkeys(archive.namelist()):
        folder, _, name = entry.rstrip("/").rpartition("/")
        if name:
            folders.setdefault(folder, []).append(name)
    return folders


def _sample(file: IO[bytes]) -> bytes:
    """A block that ends between two characters, in UTF-16 too."""
    block = file.read(_BLOCK) + file.readline(_BLOCK)
    while block[-1:] >= b"\x80" and len(block) < 3 * _BLOCK and (more := file.read(1)):
        block += more
    return block + b"\0" * (len(block) % 2)


def _encoding(sample: bytes) -> str:
    if sample.isascii():
        return "utf-8"
    # UTF-8 with a few stray bytes is refused when it is read, not garbled as Windows-1252.
    wide = [each for each in sample.decode(errors="replace") if not each.isascii()]
    if 2 * wide.count("\ufffd") < len(wide) and not sample.startswith(_MARKS):
        return "utf-8-sig"
    from bs4.dammit import UnicodeDammit  # slow to import

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # we report bad text ourselves
    found = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding
    # These codecs drop the byte order mark.
    marked = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16"}
    return marked.get(found or "utf-8", found or "utf-8")


class _Capped(io.RawIOBase):
    def __init__(self, source: Source, packed: IO[bytes], unpacked: Any) -> None:
        self._source, self._packed, self._unpacked, self._size = source, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = cast(bytes, self._unpacked.read(len(buffer)))
        self._size += len(data)
        check_unpacked_size(self._source, self._packed.tell(), self._size)
        buffer[: len(data)] = data
        return len(data)


def check_unpacked_size(source: Source, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.UNPACKED_BYTES, packed * limits.UNPACKED_RATIO):
        raise source.error(
            f"it unpacks to over {limits.UNPACKED_RATIO} times its size, which conversations "
            "do not. If you trust it, unpack it yourself and name the result."
        )
