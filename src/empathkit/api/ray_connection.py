"""Joins a Ray cluster or starts a private one, and keeps Ray from contacting anything else.

Some of that has no public switch, so the `ray` extra holds Ray to one minor version.
"""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private.services import find_node_ids
from ray.exceptions import AuthenticationError

from empathkit.errors import EmpathkitError
from empathkit.scoring.network import usable_cores

_CONNECT_SECONDS = 3
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Without these Ray looks for accelerators, and asks Google's metadata service about a TPU.
NO_EXTRAS: dict[str, Any] = {"include_dashboard": False, "num_gpus": 0, "resources": {"TPU": 0}}


@contextmanager
def keeping_to_itself() -> Iterator[None]:
    """A node that is started inside listens on loopback only, and reports to nobody."""
    with (
        patch.dict(os.environ, _QUIET),
        # Else it finds its own address by connecting a socket to 8.8.8.8, and listens on all.
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and reports off, that process asks cloud metadata services.
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the calling program has made already is used, and left open."""
    with keeping_to_itself(), ExitStack() as opened:
        if not ray.is_initialized():
            # It would print the news of a dead worker among our rows.
            opened.enter_context(patch("ray._private.worker.print_to_stdstream", _say_nothing))
            opened.callback(ray.shutdown)
            _connect(address)
        elif address != (current := ray.get_runtime_context().gcs_address):
            raise EmpathkitError(
                f"--ray {address}: this program is connected to Ray already. Give that cluster's "
                f"address, {current}, or call ray.shutdown() first."
            )
        yield


def _say_nothing(*_: Any, **__: Any) -> None:
    pass


def _connect(address: str) -> None:
    options: dict[str, Any]
    if address == "local":
        options, patience = NO_EXTRAS | {"num_cpus": usable_cores()}, {}
        cure = "Ray could not start. Check the free memory, and that RAY_TMPDIR is short if set."
    else:
        _check(address)
        options, patience = {}, {"RAY_gcs_server_port_wait_time_s": "1"}  # one try, not twenty
        cure = (
            "Ray could not join it. Give the address that `ray start --head` printed, on a node "
            "of that cluster, with the same versions of Python and Ray."
        )
    on_stop = signal.getsignal(signal.SIGTERM)
    try:
        with patch.dict(os.environ, patience):
            ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **options)
    except AuthenticationError as error:
        raise EmpathkitError(
            f"--ray {address}: Ray's token is missing or wrong. Copy ~/.ray/auth_token from the "
            "head node, and set RAY_AUTH_MODE as it is set there."
        ) from error
    except Exception as error:  # Ray's share no other base
        raise EmpathkitError(f"--ray {address}: {cure} ({type(error).__name__})") from error
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_stop)  # Ray puts its own in place


def _check(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port) or parts.netloc != address:
        raise EmpathkitError(
            f"--ray {address}: give local, or the HOST:PORT that `ray start --head` printed."
        )
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise EmpathkitError(
            f"--ray {address}: nothing answers there. Check the address, and start the cluster "
            "with `ray start --head`."
        ) from error
    if not find_node_ids():
        raise EmpathkitError(
            f"--ray {address}: this machine is not a node of a Ray cluster. Run the command on "
            f"one, or join first with `ray start --address {address}`."
        )
