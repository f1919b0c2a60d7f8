"""`Workers.map` on Ray Data.

The input stays with this process, which keeps a few tasks per worker in flight and takes each
answer once, in order. Whatever dies, the cure is the same: new workers get the unanswered tasks.
Ray sees only pickled bytes and never one of our exceptions, so no text can reach its logs.
"""

import gc
import logging
import os
import pickle
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.exceptions import RayError
from ray.util.annotations import RayDeprecationWarning
from ray.util.queue import Queue

from empathkit.api.listener import Listener
from empathkit.api.workers import SCORING, Size, Workers
from empathkit.errors import EmpathkitError
from empathkit.scoring.network import THREADS_VARIABLE

_AHEAD = 8  # tasks per worker, so that one long task does not leave the others idle
_MOST_TRIES = 3
# Ray Data keeps statistics of every block until its dataset ends, so one must not run for ever.
_RENEW_AFTER = 2_000  # tasks per worker

logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # it writes to standard output


class RayWorkers(Workers):
    def __init__(self, name: str, listener: Listener, running: ExitStack) -> None:
        self._name, self._listener, self._running = name, listener, running

    def count(self, size: Size) -> int:
        return self._fit(size)[0]

    def map[Kept](
        self,
        work: Callable[[Any], Iterable[Any]],
        items: Iterable[tuple[Kept, Any]],
        size: Size = SCORING,
    ) -> Iterator[tuple[Kept, Iterable[Any]]]:
        numbered, room = enumerate(items), _AHEAD * self.count(size)
        due: deque[tuple[int, Kept]] = deque()

        def start() -> _Pool:
            count, cores = self._fit(size)
            return _Pool(pickle.dumps(work), min(count, len(due)), size._replace(cores=cores))

        tasks = self._running.enter_context(closing(_Tasks(start, self._name, self._listener)))
        while True:
            for number, (kept, item) in islice(numbered, room - len(due)):
                due.append((number, kept))
                tasks.add(number, item)
            if not due:
                break
            results = tasks.results(due[0][0])
            yield due.popleft()[1], results
        tasks.close()

    def _fit(self, size: Size) -> tuple[int, int]:
        """How many workers the living nodes hold, and the cores of each."""
        nodes = [
            (int(node["Resources"].get("CPU", 0)), int(memory // (size.gigabytes * 1e9)))
            for node in ray.nodes()
            if node["Alive"] and (memory := node["Resources"].get("memory", 0))
        ]
        cores = min(size.cores, max((cpus for cpus, held in nodes if held), default=0))
        if not cores:
            raise EmpathkitError(
                f"{self._name}: no node offers a worker one core and {size.gigabytes:g} GB of "
                "memory. Add a node, or leave out --ray."
            )
        return sum(min(cpus // cores, held) for cpus, held in nodes), cores


class _Tasks:
    """Holds each task until it is answered, and each answer until it is due."""

    def __init__(self, start: Callable[[], _Pool], name: str, listener: Listener) -> None:
        self._start, self._name, self._listener = start, name, listener
        self._pool: _Pool | None = None
        self._unsent: list[int] = []
        self._unanswered: dict[int, bytes] = {}
        self._answers: dict[int, list[Any] | EmpathkitError] = {}

    def add(self, number: int, item: Any) -> None:
        if item:
            self._unanswered[number] = pickle.dumps(item)
            self._unsent.append(number)
        else:
            self._answers[number] = []

    def results(self, number: int) -> list[Any]:
        failures = 0
        while number not in self._answers:
            try:
                self._receive()
                continue
            except (RayError, ray.data.exceptions.SystemException) as error:
                failures, cause = failures + 1, type(error).__name__
            self.close()  # only now, as the error refers to the workers
            if failures == _MOST_TRIES:
                raise EmpathkitError(
                    f"{self._name}: workers stopped {failures} times in a row ({cause}). Check "
                    "that every node has this version of empathkit and enough memory."
                )
            self._listener.warn("A worker stopped. Its work is being done again.")
        if isinstance(answer := self._answers.pop(number), EmpathkitError):
            raise EmpathkitError(f"{self._name}, on a worker: {answer}")
        return answer

    def _receive(self) -> None:
        self._pool = self._pool or self._start()
        self._pool.send([(number, self._unanswered[number]) for number in self._unsent])
        self._unsent = []
        number, answer = self._pool.receive()
        if self._unanswered.pop(number, None):
            self._answers[number] = pickle.loads(answer)
        if self._pool.answers_left <= 0:
            self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool, self._unsent = None, list(self._unanswered)
            gc.collect()  # a worker holds its cores until nothing here refers to it


class _Pool:
    """One running dataset: from a queue, a block per task, through a pool of workers."""

    def __init__(self, work: bytes, count: int, size: Size) -> None:
        self.answers_left = _RENEW_AFTER * count
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        beside_us: dict[str, Any] = {"num_cpus": 0, "label_selector": here}
        self._queue = Queue(actor_options=beside_us)
        source = ray.data.from_items([0])
        source.context.enable_progress_bars = False
        source.context.target_max_block_size = 1  # else tasks would wait to fill a block
        source.context.execution_no_progress_timeout_s = -1  # our reader may pause for any time
        # Ray's own retries are off, which has no newer spelling. They would skip tasks that have
        # left the queue, and hold a lost node's until another node took its place.
        with warnings.catch_warnings(action="ignore", category=RayDeprecationWarning):
            blocks = source.map_batches(
                partial(_blocks, self._queue), batch_size=None, max_retries=0, **beside_us
            )
            answers = blocks.map_batches(
                _Worker,
                fn_constructor_args=[work, size.cores],
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=count),
                num_cpus=size.cores,
                memory=size.gigabytes * 1e9,
                max_restarts=0,
            )
        self._answers = iter(
            answers.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
        )

    def send(self, tasks: list[tuple[int, bytes]]) -> None:
        self._queue.put_nowait_batch(tasks)

    def receive(self) -> tuple[int, bytes]:
        return _unpacked(next(self._answers))

    def close(self) -> None:
        self._answers.close()  # type: ignore[attr-defined]
        with suppress(RayError):
            self._queue.shutdown(force=True)


def _blocks(queue: Queue, _: Any) -> Iterator[pa.Table]:
    while True:
        yield _packed(*queue.get())


class _Worker:
    def __init__(self, work: bytes, cores: int) -> None:
        os.environ[THREADS_VARIABLE] = os.environ["RAYON_NUM_THREADS"] = str(cores)
        self._pickled = work
        self._work: Callable[[Any], Iterable[Any]] | None = None

    def __call__(self, block: pa.Table) -> pa.Table:
        number, item = _unpacked(block)
        answer: list[Any] | EmpathkitError
        try:
            self._work = self._work or pickle.loads(self._pickled)  # which loads its models
            answer = list(self._work(pickle.loads(item)))
        except EmpathkitError as error:
            answer = error
        except Exception as error:  # its own words may quote a message
            place = traceback.extract_tb(error.__traceback__)[-1]
            answer = EmpathkitError(
                f"{type(error).__name__} at {Path(place.filename).name}, line {place.lineno}. "
                "Check that every node has this version of empathkit, with the same extras."
            )
        return _packed(number, pickle.dumps(answer))


def _packed(number: int, content: bytes) -> pa.Table:
    return pa.table({"number": [number], "content": pa.array([content], pa.large_binary())})


def _unpacked(block: pa.Table) -> tuple[int, bytes]:
    (row,) = block.to_pylist()
    return row["number"], row["content"]
