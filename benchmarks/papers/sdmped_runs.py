"""The runs behind the SDMPED paper's tables and figures, the most important first."""

from dataclasses import dataclass, field
from typing import Any

from empathkit.corpus.records import Subset

SETS: dict[str, Subset] = {"S": "single", "M": "multi"}
# Figure 6: the number of emotions, what the prompt stands before, and its tokens. The first is the
# paper's choice, and each of the others changes one thing.
PROMPTS = (
    (10, "reply", 2),
    (10, "reply", 1),
    (10, "reply", 8),
    (6, "reply", 2),
    (60, "reply", 2),
    (10, "context", 2),
)


@dataclass(frozen=True)
class Run:
    system: str
    letter: str  # of its set
    recipe: str | None  # none for a system that learns nothing
    changes: dict[str, Any] = field(default_factory=dict)  # by dotted key

    @property
    def name(self) -> str:
        return f"{self.system}-{self.letter}"

    @property
    def subset(self) -> Subset:
        return SETS[self.letter]


def figure_6(emotions: int, before: str, tokens: int) -> Run:
    if (emotions, before, tokens) == PROMPTS[0]:
        return Run("sdmped", "S", "sdmped")
    changes = {"emotions": emotions, "prompt.before": before, "prompt.tokens": tokens}
    return Run(f"figure6-{emotions}-{before}-{tokens}", "S", "sdmped", changes)


def _on_both(*systems: str, learned: bool = True) -> list[Run]:
    return [Run(name, letter, name if learned else None) for letter in SETS for name in systems]


RUNS = {
    run.name: run
    for run in [
        *_on_both("sdmped", "randomprompt"),
        *_on_both("stock", "nearest", "peer", "stranger", learned=False),
        *(Run("sdmped-given", letter, "sdmped", {"sensibility": "given"}) for letter in SETS),
        *_on_both("nosensibility"),
        *_on_both("recosa", "multitrans", "moel", "empdg"),
        *_on_both("caire"),
        *_on_both("twostep", "graphbased"),
        *(figure_6(*point) for point in PROMPTS),
        *(
            Run(f"{name}-long", "S", name, {"replies.most_steps": None})
            for name in ("sdmped", "randomprompt")
        ),
    ]
}
