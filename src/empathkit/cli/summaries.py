"""`threads` and `speakers`."""

from typing import Annotated

from typer import Option, Typer

from empathkit.cli import options
from empathkit.cli.running import deliver, listening, read_options

app = Typer()


@app.command()
def threads(
    inputs: options.Inputs,
    output: options.Out = None,
    model: options.Model = "fast",
    device: options.Device = "cpu",
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Find who is still waiting for a caring answer: a row per conversation, most urgent first."""
    from empathkit.api.summaries import threads_job

    reading = read_options(format, column, gap, dates, sheet)
    with listening() as listener:
        job = threads_job(inputs, reading, listener, model=model, device=device)
        deliver(job, inputs, output, None, "summary_views:threads", listener)


@app.command()
def speakers(
    inputs: options.Inputs,
    output: options.Out = None,
    across_conversations: Annotated[
        bool,
        Option(
            "--across-conversations",
            help="A row per name, over all the conversations of all the inputs.",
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
    """Measure who gives support, and how each person's mood moves: a row per speaker."""
    from empathkit.api.summaries import speakers_job

    reading = read_options(format, column, gap, dates, sheet)
    with listening() as listener:
        job = speakers_job(
            inputs,
            reading,
            listener,
            model=model,
            device=device,
            across_conversations=across_conversations,
        )
        deliver(job, inputs, output, None, "summary_views:speakers", listener)
