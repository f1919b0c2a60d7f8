"""Times a live message over HTTP beside the bare scorer, and 32 clients beside the command.

python benchmarks/server.py --data DATA
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from harness import COMMAND, Row, college_rows, run, seconds_for, write_csv

from empathkit.api.live import LiveConversation
from empathkit.api.scorers import load_scorer

_CLIENTS = 32


class Client(HTTPConnection):
    """The lightest at hand, since it shares the processor with the server."""

    def call(self, method: str, path: str, body: Any = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        self.request(method, f"/api/{path}", content, {"Content-Type": "application/json"})
        answer = self.getresponse()
        content = answer.read()
        if answer.status >= 300:
            raise RuntimeError(f"{answer.status}: {content!r}")
        return json.loads(content) if "json" in answer.getheader("Content-Type", "") else content

    @contextmanager
    def conversation(self) -> Iterator[Callable[[Row], Row]]:
        path = f"conversations/{self.call('POST', 'conversations')['conversation_id']}"
        yield partial(self.call, "POST", f"{path}/messages")
        self.call("DELETE", path)


@contextmanager
def serving() -> Iterator[Callable[[], Client]]:
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            yield partial(Client, server.stderr.readline().decode().split()[2].split("//")[1])
        finally:
            server.terminate()


def message(row: Row) -> Row:
    return {name: row[name] for name in ("text", "speaker", "turn_id", "reply_to")}


def one_more(client: Client, rows: list[Row], depth: int, probes: list[Row]) -> str:
    """The same messages at each depth. Five go into each conversation, around that turn."""
    pairs = []
    for first in range(0, len(probes), 5):
        bare = LiveConversation("bare", load_scorer("fast"), most_turns=depth + 5)
        with client.conversation() as add:
            for row in rows[: depth - 3]:
                bare.add(**message(row))
                add(message(row))
            for row in probes[first : first + 5]:
                new = {"text": row["text"], "speaker": "new", "reply_to": rows[0]["turn_id"]}
                pairs.append((seconds_for(bare.add, **new), seconds_for(add, new)))
    alone, served = (1000 * median(each) for each in zip(*pairs, strict=True))
    ratios = [over_http / direct for direct, over_http in pairs]
    return (
        f"bare {alone:.1f} ms, HTTP {served:.1f} ms; median ratio {median(ratios):.2f}, "
        f"{sum(ratio <= 2 for ratio in ratios)} of {len(ratios)} within 2"
    )


def send_whole(client: Client, thread: list[Row]) -> None:
    assert len(client.call("POST", "score", {"messages": thread})["rows"]) == len(thread)


def send_live(client: Client, thread: list[Row]) -> None:
    with client.conversation() as add:
        for row in thread:
            add(message(row))


def crowd_seconds(connect: Callable[[], Client], send: Any, threads: list[list[Row]]) -> float:
    """Any error ends the run."""
    waiting = iter(threads)

    def work(_: int) -> None:
        with closing(connect()) as client:
            for thread in waiting:
                send(client, thread)

    start = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        list(pool.map(work, range(_CLIENTS)))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--depth", type=int, default=1_000)
    parser.add_argument("--probes", type=int, default=40)
    given = parser.parse_args()
    rows = list(islice(college_rows(given.data, ["GradSchool"]), given.turns))
    threads = [list(thread) for _, thread in groupby(rows, itemgetter("conversation_id"))]
    probes = rows[:: len(rows) // given.probes][: given.probes]
    with TemporaryDirectory() as temporary:
        source = write_csv(Path(temporary, "in.csv"), rows)
        command = run(COMMAND, "score", source, "-o", Path(temporary, "out.jsonl")).seconds
    print(f"{len(rows):,} Reddit turns: command {len(rows) / command:.0f} a second", flush=True)

    with serving() as connect:
        for depth in (10, given.depth):
            with closing(connect()) as client:
                print(f"turn {depth:,}: {one_more(client, rows, depth, probes)}", flush=True)
        for name, send in (("a thread", send_whole), ("a live message", send_live)):
            seconds = crowd_seconds(connect, send, threads)
            print(
                f"{_CLIENTS} clients, {name} a request: {len(rows) / seconds:.0f} turns a second, "
                f"{command / seconds:.0%} of the command's, no error",
                flush=True,
            )


if __name__ == "__main__":
    main()
