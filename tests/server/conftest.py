import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from empathkit.server.app import create_app
from empathkit.server.limits import Limits

from ..browser import browser, new_page, page  # noqa: F401
from ..hosting import hosted


@contextmanager
def serving(*arguments, **environment):
    """The real command. Once it has ended, `log` is all that it wrote."""
    process = subprocess.Popen(
        [sys.executable, "-m", "empathkit", "serve", "--port", "0", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | environment,
    )
    first = process.stdout.readline()
    try:
        assert first.startswith("Serving on http://"), first
        with httpx2.Client(base_url=first.split()[2], timeout=600, trust_env=False) as client:
            client.process = process
            yield client
    finally:
        process.send_signal(signal.SIGINT)
        process.log = first + process.communicate(timeout=60)[0]
    assert "Traceback" not in process.log
    assert process.returncode == 0


@pytest.fixture(scope="session")
def server():
    with serving() as client:
        yield client


@pytest.fixture
def serve():
    return serving


@pytest.fixture
def limited():
    """Starts a server on a thread of this process, with limits small enough to reach."""
    with ExitStack() as stack:

        def limited(token=None, **limits):
            return stack.enter_context(hosted(create_app("fast", token, Limits(**limits))))

        yield limited


@pytest.fixture
def eventually():
    def eventually(holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return eventually
