"""Times a large report in Chromium: until it is usable, to search it, and to open a conversation.

python benchmarks/report.py --data DATA [--turns 50000]

Real Reddit threads are scored once and repeated under new names. The target for "usable" is 3 s.
"""

import argparse
import runpy
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import college_rows, seconds_for
from playwright.sync_api import Browser, sync_playwright

from empathkit.api.listener import Listener
from empathkit.api.reading import read_options, stored
from empathkit.api.scorers import load_scorer
from empathkit.api.scoring import scored_threads
from empathkit.conversation import Conversation, Turn
from empathkit.reporting.page import render
from empathkit.reporting.scored import Scored

launch = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "browser.py"))["launch"]

_SCORED_TURNS, _CHAIN_SPEAKERS, _REPEATS = 2_000, 200, 3
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def scored_sample(data: Path, turns: int) -> list[Scored]:
    rows = list(islice(college_rows(data, ["GradSchool"]), turns))
    with stored(rows, read_options(), Listener()) as store:
        threads = scored_threads(store, load_scorer("fast").score, Listener())
        return [Scored(each.conversation, list(scores), "GradSchool") for each, scores in threads]


def repeated(sample: list[Scored], turns: int) -> Iterator[Scored]:
    for copy in count():
        for conversation, scores, source in sample:
            if turns <= 0:
                return
            renamed = [
                replace(turn, speaker=turn.person and f"{turn.person}_{copy}")
                for turn in conversation.turns[:turns]
            ]
            name = f"{conversation.conversation_id}_{copy}"
            yield Scored(Conversation.link(name, renamed), scores[:turns], source)
            turns -= len(renamed)


def as_one_chain(threads: list[Scored]) -> list[Scored]:
    texts = (turn.text for each in threads for turn in each.conversation.turns)
    turns = [
        Turn(f"t{at}", text, f"member{at % _CHAIN_SPEAKERS}", f"t{at - 1}" if at else None)
        for at, text in enumerate(texts)
    ]
    scores = [scored for each in threads for scored in each.scores]
    return [Scored(Conversation.link("chain", turns), scores, "GradSchool")]


def visit(browser: Browser, path: Path) -> list[float]:
    """The seconds of each step, until its result is on the screen."""
    with browser.new_page() as page:

        def step(act: Callable[[], object], result: str) -> None:
            act()
            page.wait_for_selector(result)
            page.evaluate(_PAINTED)

        return [
            seconds_for(step, lambda: page.goto(path.as_uri()), ".queue a"),
            seconds_for(step, lambda: page.fill("[name=search]", "thesis"), ".queue .found"),
            seconds_for(step, lambda: page.click(".queue a"), ".turn"),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--turns", type=int, default=50_000)
    given = parser.parse_args()
    threads = list(
        repeated(scored_sample(given.data, min(given.turns, _SCORED_TURNS)), given.turns)
    )
    shapes = {f"{len(threads):,} threads": threads, "one chain": as_one_chain(threads)}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser, path = launch(playwright), Path(folder, "report.html")
        for name, scored in shapes.items():
            built = seconds_for(
                lambda each: path.write_bytes(render(each, "fast").encode()), scored
            )
            visits = [visit(browser, path) for _ in range(_REPEATS)]
            usable, search, opening = map(median, zip(*visits, strict=True))
            print(
                f"{given.turns:,} turns in {name}: {path.stat().st_size / 1e6:.1f} MB, built in "
                f"{built:.1f} s; usable in {usable:.2f} s, search {search:.2f} s, "
                f"open a conversation {opening:.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
