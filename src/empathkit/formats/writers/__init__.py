"""Where a result goes. A new format is a file here and a line in `WRITERS`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from empathkit.formats.columns import Columns, Row
from empathkit.formats.paths import expanded
from empathkit.formats.writers import staging
from empathkit.formats.writers.values import UnwritableError

# By extension. Each is `write(rows, columns, path)`, and is imported only when it is used.
WRITERS = {
    "csv": "delimited:write_csv",
    "tsv": "delimited:write_tsv",
    "jsonl": "jsonrows:write_lines",
    "ndjson": "jsonrows:write_lines",
    "json": "jsonrows:write_array",
    "parquet": "parquet:write",
    "parts": "parquet:write_parts",
    "xlsx": "xlsx:write",
    "convokit": "convokit:write",
}
# These write a folder. Each names the check on one that is there already.
_FOLDERS = {"convokit": "convokit:check_replaceable", "parts": "parquet:check_replaceable"}
# These hold only some of a result, so they are asked for by name, whatever the extension.
SUBMISSIONS = {"wassa2023": "wassa:write_2023", "wassa2024": "wassa:write_2024"}


class Output:
    """Refuses a destination that cannot work as soon as it is named, before any scoring."""

    def __init__(
        self, path: Path | None, *, format: str | None = None, inputs: Sequence[Path] = ()
    ) -> None:
        self.path = None if path is None or str(path) == "-" else expanded(path)
        self.name = "standard output" if self.path is None else str(path)
        self.format = (format or (self.path.suffix[1:] if self.path else "jsonl")).lower()
        self._writer = (WRITERS | SUBMISSIONS if format else WRITERS).get(self.format)
        with staging.reporting(self.name):
            if self._writer is None:
                raise UnwritableError(
                    "that is not a format that empathkit writes. "
                    f"End the name with one of .{', .'.join(WRITERS)}."
                )
            if self.path is not None:
                staging.check(self.path, inputs)
                self._check_what_is_replaced(self.path)
            elif self._writer != WRITERS["jsonl"]:
                extension = "tsv" if self.format in SUBMISSIONS else self.format
                raise UnwritableError(f"it takes JSON Lines. Name a .{extension} file with -o.")

    def check_size(self, rows: int, columns: int, longest_text: int) -> None:
        if self.format == "xlsx":
            from empathkit.formats.writers import xlsx

            with staging.reporting(self.name):
                xlsx.check_size(rows, columns, longest_text)

    def write(self, rows: Iterable[Row], columns: Columns) -> None:
        """A file or folder appears whole or not at all."""
        with staging.reporting(self.name):
            if self.path is None:
                from empathkit.formats.writers import jsonrows

                sys.stdout.flush()
                jsonrows.stream(rows, sys.stdout.buffer)
                return
            write = resolve_name(f"{__name__}.{self._writer}")
            with staging.staged(self.path, folder=self.format in _FOLDERS) as draft:
                write(rows, columns, draft)
                self._check_what_is_replaced(self.path)  # a long run gives it time to change

    def _check_what_is_replaced(self, path: Path) -> None:
        if self.format in _FOLDERS:
            resolve_name(f"{__name__}.{_FOLDERS[self.format]}")(path)
        elif path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "a pipe or a device"
            raise UnwritableError(f"it is {what}. Name a file instead.")
