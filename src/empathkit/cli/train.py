"""`corpus` and `train`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from empathkit.api.pairs import pairs
from empathkit.cli import options
from empathkit.cli.running import listening, read_options

app = Typer()


@app.command()
def corpus(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="The corpus folder.")],
    device: options.Device = "cpu",
    ray: options.Ray = None,
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Make a masked, labelled and split data set of the threads that seek comfort."""
    from empathkit.api.corpus import build_corpus

    reading = read_options(format, column, gap, dates, sheet)
    with listening() as listener:
        build_corpus(inputs, output, reading, listener, ray, device)


@app.command()
def train(
    recipe: Annotated[Path, Argument(metavar="RECIPE.toml")],
    data: Annotated[
        Path, Option(metavar="PATH", help="The public sets, a corpus, or your labelled table.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="The model folder.")],
    max_steps: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop and save after this many steps.")
    ] = None,
    size: Annotated[
        Literal["full", "twin"] | None,
        Option(help="A paper's own settings, or their small twin: the default without a GPU."),
    ] = None,
    device: Annotated[
        str | None,
        Option(metavar=options.DEVICES, help="Where it trains. Without it, a GPU if there is one."),
    ] = None,
    gold: Annotated[
        list[str] | None,
        Option(metavar="SCORE=COLUMN", help="A table's labels, if not named as the scores are."),
    ] = None,
    format: options.Format = None,
    column: options.Column = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a model from its recipe. Run the same command again to go on after a stop."""
    from empathkit.api.training import train

    reading = read_options(format, column, None, dates, sheet)
    labels = pairs("--gold", gold or [], "empathy=my_rating")
    twin = None if size is None else size == "twin"
    with listening() as listener:
        train(
            recipe,
            data,
            output,
            reading,
            listener,
            gold=labels,
            max_steps=max_steps,
            twin=twin,
            device=device,
        )
