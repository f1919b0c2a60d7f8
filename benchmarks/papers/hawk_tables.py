"""Team Hawk's Table 1 and its ablation as Markdown, from whichever systems have their figures."""

from itertools import combinations

from recording import Record, shown, table

from empathkit.evaluation.resampling import Estimate
from empathkit.scoring.measures import RATINGS

TITLES = {"hawk-baseline": "Baseline", "hawk-residual": "Residual", "hawk": "Full model"}
PAPER = {"hawk-baseline": 0.623, "hawk-residual": 0.724, "hawk": 0.771}  # mean r
SETS = {"dev_2023": "2023 dev", "dev_2024": "2024 dev"}
PREFACE = """\
# Team Hawk's paper, rebuilt

Figures are Pearson's r. Brackets hold 95% intervals from resampling conversations; differences are
paired. They leave out the luck of one training seed. The paper's Table 1 has mislabelled columns,
so only its mean is given. Its test row cannot be rebuilt, as those labels are not public.
"""


def tables(figures: Record) -> str:
    systems, differences = figures["systems"], figures["differences"]
    measures = [*RATINGS, "mean"]
    table_1 = [
        [
            title,
            year,
            *(shown(Estimate(**systems[system][name][each]), ".3f") for each in measures),
            f"{PAPER[system]:.3f}" if name == "dev_2023" else "",
            str(systems[system]["steps"]),
        ]
        for name, year in SETS.items()
        for system, title in TITLES.items()
        if system in systems
    ]
    ablation = [
        [
            TITLES[later],
            TITLES[earlier],
            *(shown(Estimate(**found[name]["mean"]), "+.3f") for name in SETS),
            f"{PAPER[later] - PAPER[earlier]:+.3f}",
        ]
        for earlier, later in combinations(TITLES, 2)
        if (found := differences.get(f"{later} minus {earlier}"))
    ]
    columns = ["System", "Set", *map(str.capitalize, measures), "Paper's mean", "Steps"]
    parts = [
        PREFACE,
        table("Table 1, with the two systems before it", columns, table_1),
        table("The ablation, in mean r", ["System", "Over", *SETS.values(), "Paper"], ablation),
    ]
    return "\n".join(filter(None, parts))
