"""`compare`: a row per measure, and the gate that reads them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from empathkit.api.frames import library_of
from empathkit.api.jobs import Job
from empathkit.api.listener import Listener
from empathkit.api.reading import named_paths, read_options, stored
from empathkit.api.scorers import load_scorer
from empathkit.api.sides import Side
from empathkit.api.verbs import Reading, collect
from empathkit.errors import EmpathkitError
from empathkit.evaluation.comparison import Difference, differences
from empathkit.evaluation.pairing import Cases, line_up
from empathkit.formats.columns import Columns
from empathkit.formats.record import ReadOptions

COMPARISON_COLUMNS: Columns = {
    "measure": "text",
    **dict.fromkeys(["a", "b", "difference", "low", "high", "adjusted"], "number"),
    "note": "text",
}


@dataclass
class Gate:
    """`--fail-under`. The job gives it the difference, so it holds even if no row is read."""

    least: float
    difference: float | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.least):
            raise EmpathkitError(f"--fail-under {self.least}: give a number, such as -0.1.")

    def passes(self, listener: Listener) -> bool:
        if self.difference is None:
            raise EmpathkitError(
                "--fail-under: there is no difference in support to check. Both sides need turns "
                "that answer someone, and a model that scores support."
            )
        passed = self.difference >= self.least
        verdict, relation = ("Passed", "not below") if passed else ("Failed", "below")
        listener.say(
            f"{verdict}: the difference in support, {self.difference:+.3f}, is {relation} "
            f"{self.least:g}."
        )
        return passed


def compare(
    a: Any,
    b: Any,
    *,
    speaker: str | None = None,
    model: str | Path = "fast",
    device: str = "cpu",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Any:
    """A row per measure, `support` first, with B minus A. `speaker` is whose replies count."""
    options = read_options(**reading)
    job = compare_job(
        a, b, options, Listener(), speaker=speaker, model=model, device=device, seed=seed
    )
    return collect(job, a if library_of(a) else b)


@contextmanager
def compare_job(
    a: Any,
    b: Any,
    reading: ReadOptions,
    listener: Listener,
    *,
    speaker: str | None = None,
    model: str | Path = "fast",
    device: str = "cpu",
    seed: int = 0,
    gate: Gate | None = None,
) -> Iterator[Job]:
    if all("-" in (named_paths(data) or []) for data in (a, b)):
        raise EmpathkitError(
            "Standard input can be only one of A and B. Name a file for the other."
        )
    score = load_scorer(model, device, listener).score
    name = None if speaker is None else str(speaker)
    with stored(a, reading, listener) as first, stored(b, reading, listener) as second:
        # A wrong name on either side is refused before any scoring.
        sides = Side.of("A", first, name), Side.of("B", second, name)
        cases = line_up(*(side.measure(score, listener) for side in sides))
    _tell_pairing(cases, listener)
    found = differences(cases, seed=abs(seed))
    _warn_of_padding({each.measure: each for each in found}, listener)
    if gate:
        gate.difference = found[0].difference
    yield Job(COMPARISON_COLUMNS, (each._asdict() for each in found), first.paths + second.paths)


def _tell_pairing(cases: Cases, listener: Listener) -> None:
    if cases.paired:
        listener.say(f"Paired on {cases.shared_prompts:,} shared prompts.")
    elif cases.one_prompt:
        listener.say("The sides share one prompt, so the result holds for that prompt only.")
    else:
        shared = (
            f"too few prompts ({cases.shared_prompts:,})" if cases.shared_prompts else "no prompt"
        )
        listener.say(
            f"Not paired: the sides share {shared}, so a difference may come from what was asked."
        )
    if any(cases.left_out):
        listener.warn(
            "Conversations left out, since the other side has no reply to their prompt: "
            f"{cases.left_out[0]:,} of A and {cases.left_out[1]:,} of B."
        )
    if min(len(cases.a), len(cases.b)) < 2:
        listener.warn("There are no intervals: they need two conversations or more on each side.")


def _warn_of_padding(found: dict[str, Difference], listener: Listener) -> None:
    support, words, stock = found["support"], found["words"], found["stock_phrases"]
    if support.note is None or support.difference is None:
        return
    lead = f"{'B' if support.difference > 0 else 'A'}'s lead in support may be only"
    if support.note == "stock_phrases":
        listener.warn(
            f"{lead} stock phrases: a reply has {stock.a:.1f} in A and {stock.b:.1f} in B, and "
            "replies with equally many do not bear the lead out."
        )
        return
    at_equal_length = (
        "the lengths do not overlap"
        if support.adjusted is None
        else f"at equal length the difference is {support.adjusted:+.3f}"
    )
    listener.warn(
        f"{lead} length: a reply has {words.a:.0f} words in A and {words.b:.0f} in B, and "
        f"{at_equal_length}."
    )
