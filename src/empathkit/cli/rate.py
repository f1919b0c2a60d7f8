"""`rate`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from empathkit.cli import options
from empathkit.cli.running import deliver, listening, read_options
from empathkit.cli.serve import Host, Port, Token
from empathkit.errors import EmpathkitError
from empathkit.formats.paths import expanded

app = Typer()
_RESULTS = "Results"


@app.command()
def rate(
    drafts: Annotated[
        list[str],
        Argument(
            metavar="DRAFTS...",
            help="What `reply -o` wrote: a file for each system, or rows with a system column. "
            "With --summary or --each, the ratings file.",
        ),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="RATINGS",
            help="The .jsonl file that keeps the ratings; it is resumed if it exists. With "
            "--summary or --each, where the rows go.",
        ),
    ] = None,
    n: Annotated[int | None, Option("-n", help="Dialogues to draw; 100 by default.")] = None,
    seed: Annotated[
        int | None, Option(help="For the draw, or the summary's resampling; 0 by default.")
    ] = None,
    conversations: Annotated[
        list[str] | None,
        Option(
            metavar="INPUT",
            help="What the drafts answer, to show the earlier turns too. Repeat it for each. The "
            "reading options then apply to these, not to the drafts.",
        ),
    ] = None,
    port: Port = 8001,
    host: Host = "localhost",
    token: Token = None,
    summary: Annotated[
        bool,
        Option("--summary", help="Give means, intervals and agreement.", rich_help_panel=_RESULTS),
    ] = False,
    each: Annotated[
        bool, Option("--each", help="Give a row per rating.", rich_help_panel=_RESULTS)
    ] = False,
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Rate drafts blind on a local page, for empathy, relevance and fluency."""
    from empathkit.api.extras import require_extra

    require_extra("serve")
    from empathkit.api import rating

    if summary or each:
        if drafts[1:] or (summary and each) or n is not None or conversations:
            raise EmpathkitError(
                "Results come from the ratings file alone, as in: empathkit rate --summary RATINGS "
                "[-o OUT], or the same with --each."
            )
        path = expanded(drafts[0])
        with listening() as listener:
            if summary:
                job, view = rating.summary_job(path, listener, seed=seed or 0), "means"
            else:
                job, view = rating.ratings_job(path, listener), "ratings"
            deliver(job, drafts, output, None, f"rating_views:{view}", listener)
        return
    if output is None:
        raise EmpathkitError(
            "Name the file that keeps the ratings, as in -o ratings.jsonl. For the results in "
            "one, add --summary."
        )
    from empathkit.server.rating import rating_app
    from empathkit.server.running import open_port, serve

    reading = read_options(format, column, gap, dates, sheet)
    sample = rating.Sample(n, seed, conversations or (), reading)
    sockets = open_port(host, port, token)
    with (
        listening() as listener,
        rating.open_desk(drafts, expanded(output), sample, listener) as desk,
    ):
        results = f"For the results: empathkit rate --summary {shlex.quote(str(output))}"
        serve(rating_app(desk, token), sockets, token, listener, "the rating page", [results])
