"""`score` and `evaluate`."""

from typing import Annotated

from typer import Argument, Option, Typer

from empathkit.api.pairs import pairs
from empathkit.cli import options
from empathkit.cli.running import deliver, listening, read_options

app = Typer()


@app.command()
def score(
    inputs: options.Inputs,
    output: options.Out = None,
    model: options.Model = "fast",
    device: options.Device = "cpu",
    articles: options.Articles = None,
    ranked_articles: options.RankedArticles = False,
    output_format: Annotated[
        str | None,
        Option(
            help="What to write, if not by the extension. parts and convokit are folders; "
            "wassa2023 and wassa2024 are submissions."
        ),
    ] = None,
    ray: options.Ray = None,
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Score every turn: a row per turn."""
    from empathkit.api import jobs
    from empathkit.api.articles import ArticleOptions

    reading = read_options(format, column, gap, dates, sheet)
    about = ArticleOptions(articles, ranked_articles)
    with listening() as listener:
        job = jobs.score(
            inputs,
            reading,
            listener,
            model=model,
            device=device,
            articles=about,
            output=output,
            ray=ray,
        )
        deliver(job, inputs, output, output_format, "views:turns", listener)


@app.command()
def evaluate(
    table: Annotated[str, Argument(help="A table of turns and labels, scored already or not.")],
    gold: Annotated[
        list[str], Option(metavar="SCORE=COLUMN...", help="A score, and the column of its labels.")
    ],
    more_gold: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    output: options.Out = None,
    model: Annotated[
        str | None,
        Option(metavar="fast|FOLDER", help="Score the table again with this model."),
    ] = None,
    device: options.Device = "cpu",
    articles: options.Articles = None,
    ranked_articles: options.RankedArticles = False,
    seed: Annotated[int, Option(help="For the resampling.")] = 0,
    format: options.Format = None,
    column: options.Column = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Measure the scores' agreement with your own labels: a row per score."""
    from empathkit.api import jobs
    from empathkit.api.articles import ArticleOptions

    reading = read_options(format, column, None, dates, sheet)
    about = ArticleOptions(articles, ranked_articles)
    labels = pairs("--gold", [*gold, *(more_gold or [])], "empathy=my_rating")
    with listening() as listener:
        job = jobs.evaluate(
            table,
            reading,
            listener,
            gold=labels,
            model=model,
            device=device,
            seed=seed,
            articles=about,
        )
        deliver(job, [table], output, None, "views:agreements", listener)
