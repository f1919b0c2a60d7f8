"""`serve`."""

from typing import Annotated

from typer import Option, Typer

from empathkit.cli import options
from empathkit.cli.console import StandardError

app = Typer()

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")]
Host = Annotated[str, Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")]
Token = Annotated[
    str | None,
    Option(
        envvar="EMPATHKIT_TOKEN",
        metavar="SECRET",
        help="Every request must then carry it. The variable keeps it out of process lists.",
    ),
]


@app.command()
def serve(
    port: Port = 8000,
    host: Host = "localhost",
    token: Token = None,
    model: options.Model = "fast",
    device: options.Device = "cpu",
) -> None:
    """Start the JSON API, the report page and the writing aid."""
    from empathkit.api.extras import require_extra

    require_extra("serve")
    from empathkit.server.running import run

    run(host, port, token, model, device, StandardError())
