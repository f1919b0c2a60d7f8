"""Scores on a GPU: against the CPU's scores, and timed beside RoBERTa-base on the same card.

python benchmarks/gpu.py --data DATA [--model NAME...]
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from harness import Row, college_rows, seconds_for, wassa_rows
from speed import roberta_seconds

import empathkit
from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.scoring.network import cores
from empathkit.training.sets.wassa import dev_2023

_COMPARED = 1000


def agreement(model: str, rows: list[Row]) -> None:
    on_card, on_cpu = (empathkit.score(rows, model=model, device=at) for at in ("cuda", "cpu"))

    def pairs(names: list[str]) -> list[tuple]:
        both = zip(on_card, on_cpu, strict=True)
        return [(a[name], b[name]) for a, b in both for name in names if b[name] is not None]

    for names in (list(RATINGS), list(KINDS)):
        gaps = np.abs(np.subtract(*zip(*pairs(names), strict=True)))
        print(f"{model}: {', '.join(names)}: {gaps.mean():.3f} apart, at most {gaps.max():.2f}")
    for names in ([f"{kind}_level" for kind in KINDS], ["emotion"], ["risk"]):
        differ = [a != b for a, b in pairs(names)]
        print(f"{model}: {', '.join(names)}: {sum(differ)} of {len(differ)} differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", nargs="+", default=["fast"])
    given = parser.parse_args()
    posts = list(islice(college_rows(given.data, ["GradSchool"]), 10_000))
    print(f"{torch.cuda.get_device_name()}, and {cores()} cores")
    for model in given.model:
        agreement(model, posts[:_COMPARED])
    for name, rows in (("WASSA", wassa_rows(dev_2023(given.data))[:2000]), ("Reddit", posts)):
        peer = roberta_seconds([row["text"] for row in rows], "cuda")
        print(f"{len(rows):,} {name} turns: RoBERTa-base {peer:.2f} s")
        for model in given.model:
            empathkit.score(rows[:200], model=model, device="cuda")
            ours = seconds_for(empathkit.score, rows, model=model, device="cuda")
            print(
                f"{len(rows):,} {name} turns: {model} {ours:.2f} s; {peer / ours:.1f}x", flush=True
            )


if __name__ == "__main__":
    main()
