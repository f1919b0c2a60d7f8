"""Times each verb through each of its interfaces, on inputs of four shapes and two sizes.

python benchmarks/everything.py --data DATA [--scale 1]

The command is timed from a cold start; Python and HTTP with the model loaded. Drafting has its own
benchmark, and `train` and `rate` have no input of this kind.
"""

import argparse
import logging
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import COMMAND, Row, college_rows, run, seconds_for, write_csv
from scale import chat
from server import Client, serving

import empathkit

_SUMMARIES = ("speakers", "threads", "compare", "report")
_SERVED = ("score", *_SUMMARIES)
_VERBS = (*_SERVED, "evaluate", "read")
_INTERFACES = ("command", "Python", "HTTP")
_SMALL_TURNS, _CHAT_TURNS, _POST_TURNS, _CORPUS_TURNS = 12, 4_000, 200, 3_000
_LONG_CHARACTERS = 1_000
_FEWEST_CORPUS_TURNS = 300  # with fewer, its filters may leave nothing

# By input, verb and interface.
Times = dict[tuple[str, str, str], float]


def inputs(data: Path, scale: float) -> Iterator[tuple[str, list[Row]]]:
    texts = (row["text"] for row in college_rows(data, ["GradSchool"]))
    posts = cycle(text for text in texts if len(text) >= _LONG_CHARACTERS)
    for size, factor in (("small", 0), ("large", scale)):
        turns, long = (max(round(n * factor), _SMALL_TURNS) for n in (_CHAT_TURNS, _POST_TURNS))
        shapes = {
            "short chat": chat(data, turns, per_conversation=20),
            "long posts": [r | {"text": next(posts)} for r in chat(data, long, per_conversation=4)],
            "one thread": chat(data, turns, per_conversation=turns),
            "tiny threads": chat(data, turns, per_conversation=2),
        }
        for shape, rows in shapes.items():
            # The labels mean nothing. They give `evaluate` its work.
            yield f"{shape}, {size}", [row | {"label": at % 6} for at, row in enumerate(rows)]


def time_verb(verb: str, rows: list[Row], client: Client, folder: Path) -> dict[str, float]:
    """`compare` gets the input's halves, so that it scores as many turns as the others do."""
    half = len(rows) // 2
    parts = {"a": rows[:half], "b": rows[half:]} if verb == "compare" else {"messages": rows}
    flags = ["--gold", "empathy=label"] if verb == "evaluate" else []
    gold = [{"empathy": "label"}] if flags else []
    times = {"Python": seconds_for(getattr(empathkit, verb), *parts.values(), *gold)}
    if verb != "read":
        files = [write_csv(folder / f"{name}.csv", part) for name, part in parts.items()]
        output = folder / ("out.html" if verb == "report" else "out.csv")
        # A small input's time is mostly start-up, which varies too much for one run to tell.
        repeats = 5 if len(rows) == _SMALL_TURNS else 1
        times["command"] = run(COMMAND, verb, *files, *flags, "-o", output, repeats=repeats).seconds
    if verb in _SERVED:
        times["HTTP"] = seconds_for(client.call, "POST", verb, parts)
    return times


def time_all(data: Path, scale: float, folder: Path) -> Times:
    times: Times = {}
    print(f"| Input | Turns | Verb | {' | '.join(_INTERFACES)} |\n|---|---|---|---|---|---|")
    with serving() as connect:
        for name, rows in inputs(data, scale):
            for verb in _VERBS:
                with closing(connect()) as client:
                    if not times or name == next(iter(times))[0]:
                        time_verb(verb, rows, client, folder)  # the first use imports and loads
                    found = time_verb(verb, rows, client, folder)
                times |= {(name, verb, interface): each for interface, each in found.items()}
                cells = (f"{found[each]:.3f} s" if each in found else "" for each in _INTERFACES)
                print(f"| {name} | {len(rows):,} | {verb} | {' | '.join(cells)} |", flush=True)
    turns = max(round(_CORPUS_TURNS * scale), _FEWEST_CORPUS_TURNS)
    rows = list(islice(college_rows(data, ["CollegeRant"]), turns))
    source = write_csv(folder / "in.csv", rows)
    seconds = run(COMMAND, "corpus", source, "-o", folder / "corpus").seconds
    print(f"| Reddit threads | {len(rows):,} | corpus | {seconds:.3f} s | | |")
    return times


def print_targets(times: Times, helping: float, cold: float) -> None:
    def show(what: str, most: float, unit: str, figures: dict[str, float]) -> None:
        where = max(figures, key=figures.__getitem__)
        verdict = "met" if figures[where] <= most else "missed"
        print(f"| {what} | {most:g}{unit} | {figures[where]:.2f}{unit} | {where} | {verdict} |")

    print("\n| Target | At most | Worst | Where | |\n|---|---|---|---|---|")
    show("`--help`", 0.3, " s", {"": helping})
    show("One message from a cold start", 1, " s", {"": cold})
    for interface in _INTERFACES[1:]:
        ratios = {
            f"{verb}, {name}": seconds / times[name, verb, "command"]
            for (name, verb, used), seconds in times.items()
            if used == interface and (name, verb, "command") in times
        }
        show(f"{interface} beside the command", 1.2, "x", ratios)
    names = dict.fromkeys(name for name, _, _ in times)
    for verb in _SUMMARIES:
        ratios = {n: times[n, verb, "command"] / times[n, "score", "command"] for n in names}
        show(f"The command `{verb}` beside `score`", 1.3, "x", ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the large inputs")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as name:
        folder = Path(name)
        helping = run(COMMAND, "--help", repeats=5).seconds
        one = write_csv(folder / "one.csv", chat(given.data, 1, per_conversation=1))
        cold = run(COMMAND, "score", one, repeats=5).seconds
        print_targets(time_all(given.data, given.scale, folder), helping, cold)


if __name__ == "__main__":
    main()
