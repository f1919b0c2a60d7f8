"""`reply`."""

from typing import Annotated, Literal

from typer import Option, Typer

from empathkit.cli import options
from empathkit.cli.running import deliver, listening, read_options
from empathkit.drafting import SERVER_SECONDS

app = Typer()
_GENERATOR = "Generator"


@app.command()
def reply(
    inputs: options.Inputs,
    output: options.Out = None,
    n: Annotated[int, Option("-n", help="Drafts per conversation.")] = 3,
    conversation: Annotated[
        str | None, Option(metavar="ID", help="Only this conversation.")
    ] = None,
    to: Annotated[
        str | None, Option(metavar="TURN", help="The turn to answer, if not the most in need.")
    ] = None,
    speaker: Annotated[
        str | None,
        Option("--as", metavar="SPEAKER", help="Who will send it. It takes their sensibility."),
    ] = None,
    sensibility: Annotated[
        Literal["weak", "moderate", "strong"] | None,
        Option(case_sensitive=False, help="How much support to show; strong without --as."),
    ] = None,
    seed: Annotated[int | None, Option(help="Makes the drafts repeatable.")] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Only the N most urgent conversations.")
    ] = None,
    generator: Annotated[
        str | None,
        Option(
            metavar="MODEL|URL",
            help="Another writer: a drafter's folder, a Hugging Face causal model, or an "
            "OpenAI-compatible server, which is then sent the messages.",
            rich_help_panel=_GENERATOR,
        ),
    ] = None,
    generator_model: Annotated[
        str | None,
        Option(metavar="NAME", help="Which of the server's models.", rich_help_panel=_GENERATOR),
    ] = None,
    generator_timeout: Annotated[
        float,
        Option(metavar="SECONDS", help="For each of its answers.", rich_help_panel=_GENERATOR),
    ] = SERVER_SECONDS,
    device: options.Device = "cpu",
    ray: options.Ray = None,
    format: options.Format = None,
    column: options.Column = None,
    gap: options.Gap = "6h",
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Draft replies for a person to send: a row per draft, most urgent conversation first."""
    from empathkit.api import jobs
    from empathkit.api.replying import ReplyOptions

    reading = read_options(format, column, gap, dates, sheet)
    wanted = ReplyOptions(
        n,
        conversation,
        to,
        speaker,
        sensibility,
        seed,
        limit,
        generator,
        generator_model,
        generator_timeout,
        device,
    )
    with listening() as listener:
        job = jobs.reply(inputs, reading, listener, wanted, ray)
        deliver(job, inputs, output, None, "views:drafts", listener)
