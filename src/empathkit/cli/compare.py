"""`compare`."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

from empathkit.cli import options
from empathkit.cli.running import deliver, listening, read_options

app = Typer()


@app.command()
def compare(
    a: Annotated[str, Argument(metavar="A", help="The baseline: a file, folder, zip or glob.")],
    b: Annotated[str, Argument(metavar="B", help="What is compared with it.")],
    speaker: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Whose replies count. Without it, the assistant's if there is one, else "
            "everyone's.",
        ),
    ] = None,
    fail_under: Annotated[
        float | None, Option(metavar="X", help="Exit 1 if the difference in support is below X.")
    ] = None,
    output: options.Out = None,
    model: options.Model = "fast",
    device: options.Device = "cpu",
    seed: Annotated[int, Option(help="For the resampling.")] = 0,
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Tell whether B is more empathetic than A: a row per measure."""
    from empathkit.api.comparing import Gate, compare_job

    reading = read_options(format, column, gap, dates, sheet)
    gate = None if fail_under is None else Gate(fail_under)
    with listening() as listener:
        job = compare_job(
            a,
            b,
            reading,
            listener,
            speaker=speaker,
            model=model,
            device=device,
            seed=seed,
            gate=gate,
        )
        deliver(job, [a, b], output, None, "comparison_view:differences", listener)
    if gate and not gate.passes(listener):
        raise Exit(1)
