"""`report`: from any input to one HTML page."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from empathkit.api.listener import Listener
from empathkit.api.reading import named_paths, read_options, stored
from empathkit.api.scorers import load_scorer
from empathkit.api.scoring import scored_threads
from empathkit.api.verbs import Reading
from empathkit.formats.paths import expanded
from empathkit.formats.record import ReadOptions
from empathkit.formats.writers import staging
from empathkit.formats.writers.values import UnwritableError
from empathkit.reporting import limits
from empathkit.reporting.page import render
from empathkit.reporting.scored import Scored


def report(
    data: Any,
    output: str | Path | None = None,
    *,
    anonymise: bool = False,
    model: str | Path = "fast",
    device: str = "cpu",
    **reading: Unpack[Reading],
) -> str | None:
    """Writes the page to `output`, or without one returns its HTML."""
    options = read_options(**reading)
    if output is None:
        return report_html(
            data, options, Listener(), model=model, device=device, anonymise=anonymise
        )
    write_report(
        data, Path(output), options, Listener(), model=model, device=device, anonymise=anonymise
    )
    return None


def report_html(
    data: Any,
    reading: ReadOptions,
    listener: Listener,
    *,
    model: str | Path,
    device: str = "cpu",
    anonymise: bool,
) -> str:
    return _page(data, None, reading, listener, model, device, anonymise)


def write_report(
    data: Any,
    output: Path,
    reading: ReadOptions,
    listener: Listener,
    *,
    model: str | Path,
    device: str = "cpu",
    anonymise: bool,
) -> None:
    # A bad output is refused before any input is read, and again once globs are known.
    names = named_paths(data) or []
    _check(output, (Path("/dev/stdin" if name == "-" else name) for name in names))
    html = _page(data, output, reading, listener, model, device, anonymise)
    with staging.reporting(str(output)), staging.staged(expanded(output), folder=False) as draft:
        draft.write_bytes(html.encode())
    listener.say(f"Wrote {output}")
    if anonymise:
        listener.warn("Masking misses some names, and all places. Read it before you share it.")


def _page(
    data: Any,
    output: Path | None,
    reading: ReadOptions,
    listener: Listener,
    model: str | Path,
    device: str,
    anonymise: bool,
) -> str:
    scorer = load_scorer(model, device, listener)
    with stored(data, reading, listener) as store:
        if output is not None:
            _check(output, store.paths)
        limits.check_input([each.name for each in store.accounts], store.turns, store.characters)
        scored = [
            Scored(thread.conversation, list(scores), thread.account.name)
            for thread, scores in scored_threads(store, scorer.score, listener)
        ]
    return render(scored, scorer.config.label, anonymise=anonymise)


def _check(output: Path, inputs: Iterable[Path]) -> None:
    target = expanded(output)
    with staging.reporting(str(output)):
        if target.suffix.lower() not in (".html", ".htm"):
            raise UnwritableError("a report is an HTML file. End the name with .html.")
        staging.check(target, list(inputs))
        if target.exists() and not target.is_file():
            raise UnwritableError("it is a folder, a pipe or a device. Name a file instead.")
