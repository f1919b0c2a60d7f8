"""From what the user names (files, folders, zips, globs, `-`) to records."""

import glob
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from empathkit.errors import EmpathkitError
from empathkit.formats.json_files import opens_json
from empathkit.formats.paths import expanded
from empathkit.formats.readers import FORMATS
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source, check_unpacked_size

# Names under which people give `--format` for the formats that read several.
_ALIASES = {
    "tsv": "csv",
    "jsonl": "json",
    "ndjson": "json",
    "sharegpt": "messages",
    "vtt": "webvtt",
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty one
_JSON_NAME = re.compile(r"\.(?:jsonl?|ndjson)(?:\.gz|\.zst)?$", re.IGNORECASE)
# Their `Author: ...` lines read as a transcript, and their examples as a table.
_DOCUMENTATION = re.compile(
    r"(?:(?:read_?me|licen[cs]e)(?:[-_][\w.-]{1,20}(?=\.)|-\w+)?|copying|notice|changelog|citation)"
    r"(?:\.(?:txt|md|rst))?",
    re.IGNORECASE,
)


@dataclass
class Inputs:
    """The inputs of one run. Close it to remove the copies made of pipes."""

    options: ReadOptions
    found: list[tuple[Source, Account]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files in a folder that hold no conversation
    paths: set[Path] = field(default_factory=set)  # all that was looked at
    _open: ExitStack = field(default_factory=ExitStack)

    def add(self, names: Sequence[str | Path]) -> None:
        for name in names:
            try:
                self._add_named(str(name), among_others=len(names) > 1)
            except OSError as error:
                raise EmpathkitError(
                    f"{str(name)[:200]}: {error.strerror}. Check the path, its permissions and "
                    "the free disk space."
                ) from error
        self._join_parts()

    def _join_parts(self) -> None:
        wholes: dict[int | str, tuple[Source, Account]] = {}
        for at, (source, account) in enumerate(self.found):
            mark = account.format.part_mark
            key = mark.sub("", str(source.path)) if mark else at
            if key not in wholes:
                wholes[key] = source, account
                continue
            whole = wholes[key][1]
            whole.other_parts.append(source)
            whole.name = min(whole.name, source.name, key=len)  # the first part has no mark
        self.found = list(wholes.values())

    def _add_named(self, name: str, *, among_others: bool) -> None:
        before = len(self.found)
        sources = self._sources(name)
        if among_others and all(map(_is_documentation, sources)):  # a shell's `folder/*`
            self.skipped += [source.name for source in sources]
            return
        if all(Path(str(source.path)).resolve() in self.paths for source in sources):
            return
        for source in sources:
            self._add(source, named=len(sources) == 1)
        if len(self.found) == before:
            raise EmpathkitError(
                f"{name}: it holds no file in a format that empathkit reads "
                f"({', '.join(FORMATS)}). Name the file itself, or add --column text=NAME."
            )

    def records(self) -> Iterator[tuple[Account, Iterator[Record]]]:
        for source, account in self.found:
            yield account, account.format.read(source, self.options, account)

    def close(self) -> None:
        self._open.close()

    def _sources(self, name: str) -> list[Source]:
        path = expanded(name)
        if name == "-" or path.is_fifo():
            # Readers look at an input more than once, which a pipe does not allow.
            copy = Path(self._open.enter_context(TemporaryDirectory(prefix="empathkit-"))) / "input"
            with (
                sys.stdin.buffer if name == "-" else path.open("rb") as pipe,
                copy.open("wb") as file,
            ):
                shutil.copyfileobj(pipe, file)
            return [Source("stdin" if name == "-" else name, copy)]
        if path.exists():
            return [Source(name, path)]
        if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
            return [Source(match, Path(match)) for match in matches]
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # raises where the file is out of reach, and not just missing
        raise EmpathkitError(f"{name}: no such file or folder. Check the path.")

    def _add(self, source: Source, *, named: bool) -> None:
        if isinstance(source.path, Path):
            # A file can be reached twice, by overlapping globs or a link to its own folder.
            if (real := source.path.resolve()) in self.paths:
                return
            self.paths.add(real)
        if not named and _is_documentation(source):
            self.skipped.append(source.name)
        elif chosen := self._format(source, named=named):
            self.found.append((source, Account(source.name, chosen)))
        elif source.path.is_dir():
            for child in source.children():
                self._add(child, named=False)
        elif source.magic.startswith(_ZIP) and isinstance(source.path, Path):
            self._add(Source(source.name, self._unzip(source, source.path)), named=False)
        elif not named:
            self.skipped.append(source.name)
        elif b"\0" in source.magic and not source.head:
            raise source.error(
                "it has NUL bytes, so it is not text, and it is not xlsx, Parquet or a zip. "
                "If it is another kind of archive, unpack it. Else save it as UTF-8 text."
            )
        else:
            raise source.error("it is empty. Name a file that holds conversations.")

    def _format(self, source: Source, *, named: bool) -> Format | None:
        if self.options.format is None:
            found = next((each for each in FORMATS.values() if each.recognises(source)), None)
            is_text = source.head.strip() and not source.magic.startswith(_ZIP)
            if found or not (is_text and (named or self._has_named_columns(source))):
                return found
            # Any text could be a table: say what it lacks as one, if the user named it.
            return FORMATS["json" if _is_json(source) else "csv"]
        name = self.options.format.lower()
        chosen = FORMATS.get(_ALIASES.get(name, name))
        if chosen is None:
            raise EmpathkitError(f"--format {name}: choose from {', '.join(FORMATS)}.")
        is_single_file = not source.path.is_dir() and not source.magic.startswith(_ZIP)
        readable = is_single_file and (named or source.head)
        return chosen if readable or chosen.recognises(source) else None

    def _has_named_columns(self, source: Source) -> bool:
        theirs = self.options.columns.get("text")
        return bool(theirs and theirs.casefold() in source.head[:4096].casefold())

    def _unzip(self, source: Source, path: Path) -> zipfile.Path:
        try:
            archive = self._open.enter_context(zipfile.ZipFile(path))
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
            raise source.error("the zip is cut off or damaged. Download it again.") from error
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise source.error("the zip has a password. Unpack it and name the folder.")
        check_unpacked_size(source, path.stat().st_size, sum(each.file_size for each in members))
        return zipfile.Path(archive)


def _is_documentation(source: Source) -> bool:
    return bool(_DOCUMENTATION.fullmatch(source.path.name)) and source.path.is_file()


def _is_json(source: Source) -> bool:
    return opens_json(source) or bool(_JSON_NAME.search(source.name))
