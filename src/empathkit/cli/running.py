"""What every command does around its verb. Verbs are imported late, so that `--help` is quick."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from empathkit.api.pairs import pairs
from empathkit.cli.console import StandardError

if TYPE_CHECKING:
    from empathkit.api.jobs import Job
    from empathkit.formats.record import ReadOptions


def read_options(
    format: str | None,
    column: list[str] | None,
    gap: str | None,
    dates: str | None,
    sheet: str | None,
) -> ReadOptions:
    from empathkit.api import reading

    columns = pairs("--column", column or [], "text=Message")
    return reading.read_options(format=format, columns=columns, gap=gap, dates=dates, sheet=sheet)


@contextmanager
def listening() -> Iterator[StandardError]:
    try:
        with closing(StandardError()) as listener:
            yield listener
    except BrokenPipeError:
        # Whoever read our output has had enough, as `head` does. That is no fault.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def deliver(
    starting: AbstractContextManager[Job],
    inputs: list[str],
    path: Path | None,
    format: str | None,
    view: str,
    listener: StandardError,
) -> None:
    """`view` names the function that draws the rows on a terminal, as `module:function`."""
    from empathkit.formats.writers import Output

    # A bad output is refused before any input is read, and again once globs are known.
    Output(
        path, format=format, inputs=[Path("/dev/stdin" if name == "-" else name) for name in inputs]
    )
    with starting as job:
        if path is None and format is None and sys.stdout.isatty():
            from empathkit.cli import views

            views.draw(resolve_name(f"empathkit.cli.{view}"), job.rows, listener.close)
            return
        output = Output(path, format=format, inputs=job.inputs)
        output.check_size(job.most_rows, len(job.columns), job.longest_text)
        output.write(job.rows, job.columns)
    if path is not None and str(path) != "-":
        listener.say(f"Wrote {path}")
