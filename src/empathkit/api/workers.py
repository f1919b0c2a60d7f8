"""Where models run: in this process, or with `--ray` on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from empathkit.api.extras import require_extra
from empathkit.api.listener import Listener
from empathkit.errors import EmpathkitError

# What to do with an item, and pairs of what stays here and an item. As `Workers.map`.
Spread = Callable[
    [Callable[[Any], Iterable[Any]], Iterable[tuple[Any, Any]]], Iterator[tuple[Any, Iterable[Any]]]
]


class Size(NamedTuple):
    """What one worker takes."""

    cores: int  # fewer, if no node has as many
    gigabytes: float


SCORING = Size(1, 0.5)
DRAFTING = Size(4, 2.5)


class Workers:
    """By default there is one, this process, and it does nothing until a result is asked for."""

    def map[Kept](
        self,
        work: Callable[[Any], Iterable[Any]],
        items: Iterable[tuple[Kept, Any]],
        size: Size = SCORING,
    ) -> Iterator[tuple[Kept, Iterable[Any]]]:
        """Each item's results, in order, with what was kept beside it. An empty item has none.

        For a cluster, `work`, the items and the results must pickle, and work may be done twice.
        """
        return ((kept, work(item) if item else ()) for kept, item in items)

    def count(self, size: Size) -> int:
        return 1


HERE = Workers()


def check_cluster_device(ray: str | None, device: str) -> None:
    if ray is not None and device != "cpu":
        raise EmpathkitError(
            f"--device {device}: a cluster's workers run on CPUs. Leave out --ray or --device."
        )


@contextmanager
def workers_at(ray: str | None, listener: Listener) -> Iterator[Workers]:
    """`ray` is a cluster's address, or `local` to start one."""
    if ray is None:
        yield HERE
        return
    require_extra("ray")
    from empathkit.api.ray_connection import connected
    from empathkit.api.ray_workers import RayWorkers

    with connected(ray), ExitStack() as running:
        yield RayWorkers(f"--ray {ray}", listener, running)
