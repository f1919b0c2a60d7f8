"""`report`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from empathkit.cli import options
from empathkit.cli.running import listening, read_options

app = Typer()


@app.command()
def report(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="An .html file.")],
    anonymise: Annotated[
        bool,
        Option(
            "--anonymise",
            "--anonymize",
            help="Replace names, contact details, ids and file names, in the text as well.",
        ),
    ] = False,
    model: options.Model = "fast",
    device: options.Device = "cpu",
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Write one HTML page that works offline: an overview, the queue and every conversation."""
    from empathkit.api.reporting import write_report

    reading = read_options(format, column, gap, dates, sheet)
    with listening() as listener:
        write_report(
            inputs, output, reading, listener, model=model, device=device, anonymise=anonymise
        )
