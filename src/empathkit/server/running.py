"""Opens the port and runs the server until it is told to stop."""

import errno
import logging
import os
import re
import socket
import warnings
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from empathkit.api.listener import Listener
from empathkit.errors import EmpathkitError
from empathkit.server import files
from empathkit.server.app import create_app
from empathkit.server.guard import is_loopback
from empathkit.server.limits import Limits

_TOKEN = re.compile("[!-~]{16,}")
_MAKE_ONE = 'python -c "import secrets; print(secrets.token_urlsafe())" makes one.'
_STOP_SECONDS = 2  # for open requests to finish


def run(
    host: str, port: int, token: str | None, model: str, device: str, listener: Listener
) -> None:
    sockets = open_port(host, port, token)
    files.spill_to_working_folder()
    app = create_app(model, token, Limits(), device, listener)
    remarks = []
    if (folder := files.working_folder()) != files.MEMORY:
        remarks.append(f"Uploads lie in {folder} while they are read, and are then deleted.")
    serve(app, sockets, token, listener, "the API is at /docs", remarks)


def open_port(host: str, port: int, token: str | None) -> list[socket.socket]:
    host = host.lower().strip("[]")
    if token is None and not is_loopback(host):
        raise EmpathkitError(
            f"--host {host}: other machines could reach that address, so it needs a token. Set "
            f"EMPATHKIT_TOKEN or give --token. {_MAKE_ONE}"
        )
    if token is not None and not _TOKEN.fullmatch(token):
        raise EmpathkitError(
            f"The token must be at least 16 ASCII characters, with no spaces. {_MAKE_ONE}"
        )
    return listen(host, port)


def serve(
    app: ASGIApp,
    sockets: list[socket.socket],
    token: str | None,
    listener: Listener,
    aside: str,
    remarks: Sequence[str] = (),
) -> None:
    # Libraries' logs and warnings can quote what they were given. faults.py reports for them.
    logging.disable()
    warnings.simplefilter("ignore")
    server = http_server(app)

    address, port = sockets[0].getsockname()[:2]
    name = f"[{address}]" if ":" in address else address
    with suppress(KeyboardInterrupt):
        listener.say(f"Serving on http://{name}:{port} ({aside}). Ctrl-C stops it.")
        if token:
            listener.say("Requests need the token. In a browser it is the password, for any user.")
        if not is_loopback(address):
            listener.warn(
                "Nothing is encrypted. Off a trusted network, put an HTTPS proxy in front."
            )
        for remark in remarks:
            listener.warn(remark)
        server.run(sockets)


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",  # httptools, which is taken if it is there, has no limit on headers
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> list[socket.socket]:
    """`localhost` is both loopback addresses, since a client may try either."""
    try:
        sockets = [_bound("127.0.0.1" if host == "localhost" else host, port)]
        if host == "localhost":
            try:
                sockets.append(_bound("::1", sockets[0].getsockname()[1]))
            except OSError as error:  # any other means that the machine has no IPv6
                if error.errno == errno.EADDRINUSE:
                    raise
    except (socket.gaierror, UnicodeError) as error:
        raise EmpathkitError(
            f"--host {host}: no such address. Name one of this machine's."
        ) from error
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise EmpathkitError(
            f"{host}, port {port}: {cause}. Choose another --host or --port; "
            "--port 0 takes a free one."
        ) from error
    return sockets


def _bound(host: str, port: int) -> socket.socket:
    family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    listening = socket.create_server(address, family=family)
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
