"""Times `score --ray local` beside the plain command, and works out a billion turns' cost.

python benchmarks/cluster.py --data DATA [--turns 100000]
"""

import argparse
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from harness import COMMAND, college_rows, run, write_csv

from empathkit.scoring.network import usable_cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--turns", type=int, default=100_000)
    given = parser.parse_args()
    forums = ["GradSchool", "CollegeRant", "College"]
    rows, cores = list(islice(college_rows(given.data, forums), given.turns)), usable_cores()
    print(f"{len(rows):,} Reddit turns on {cores} cores")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        one, whole = write_csv(folder / "one.csv", rows[:1]), write_csv(folder / "all.csv", rows)
        seconds, tables = [], []
        for name, options in (("plain", []), ("--ray local", ["--ray", "local"])):
            output = folder / "out.parts"
            start_up = run(COMMAND, "score", one, "-o", output, *options).seconds
            taken = run(COMMAND, "score", whole, "-o", output, *options)
            core_hours = (taken.seconds - start_up) / len(rows) * 1e9 * cores / 3600
            print(
                f"{name}: {taken} in its largest process; {len(rows) / taken.seconds:.0f} turns a "
                f"second; start-up {start_up:.1f} s; without that, {core_hours:,.0f} core-hours "
                "for a billion turns",
                flush=True,
            )
            seconds.append(taken.seconds)
            tables.append(pq.read_table(output))
    print(f"--ray local has {seconds[0] / seconds[1]:.0%} of the plain command's throughput")
    print(f"rows are equal: {tables[0].equals(tables[1])}")


if __name__ == "__main__":
    main()
