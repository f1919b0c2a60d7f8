"""Each kind of work has its own workers and its own queue, so that none waits for another."""

import asyncio
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request

from empathkit.scoring.network import cores
from empathkit.server import child
from empathkit.server.faults import busy
from empathkit.server.work import TooLargeError

_GRACE_SECONDS = 1


@dataclass
class Queue:
    what: str
    room: int
    retry_seconds: int

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self.room:
            raise busy(f"Too many {self.what} are waiting.", self.retry_seconds)
        self.room -= 1
        try:
            yield
        finally:
            self.room += 1


class Threads:
    def __init__(self, queue: Queue) -> None:
        # With a single thread, one long request would hold up all the others.
        self._queue, self._pool = queue, ThreadPoolExecutor(max(cores(), 2))

    async def run[T](self, work: Callable[[], T]) -> T:
        with self._queue.place():
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)


class Subprocess:
    """One piece of work at a time. Unlike a thread it can be stopped, and its crash is its own."""

    def __init__(self, queue: Queue, *, seconds: float, keep: bool) -> None:
        self._queue, self._seconds, self._keep = queue, seconds, keep
        self._turn = asyncio.Lock()
        self._process: Process | None = None

    async def run(self, work: Callable[[], bytes]) -> bytes:
        with self._queue.place():
            async with self._turn:
                answer = None
                try:
                    async with asyncio.timeout(self._seconds):
                        answer = await self._ask(work)
                except TimeoutError:
                    raise TooLargeError(
                        f"It took over {self._seconds:,.0f} seconds. Use the command line."
                    ) from None
                except asyncio.IncompleteReadError, ConnectionError:
                    raise busy("The worker stopped, perhaps for lack of memory.", 10) from None
                finally:
                    if answer is None or not self._keep:
                        await self.stop()
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _ask(self, work: Callable[[], bytes]) -> bytes | Exception:
        if self._process is None or self._process.returncode is not None:
            # -P keeps the current folder, which will hold uploads, off the path of imports.
            # What a library prints could quote a message. Ctrl-C is for the server alone.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", child.__name__),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
            )
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        questions.write(pickle.dumps(work))
        await questions.drain()
        length = int.from_bytes(await answers.readexactly(child.LENGTH_BYTES))
        return pickle.loads(await answers.readexactly(length))

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        try:
            with suppress(ProcessLookupError, TimeoutError):
                process.terminate()
                await asyncio.wait_for(process.communicate(), _GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                process.kill()


async def while_wanted[T](request: Request, work: Awaitable[T]) -> T:
    """Cancels the work if the caller hangs up. The body must have been read."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        if working.cancel():
            await asyncio.wait([working])
    if working.cancelled():
        raise HTTPException(400, "The caller hung up.")
    return working.result()
