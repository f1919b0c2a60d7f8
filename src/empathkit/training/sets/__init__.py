"""The data sets that a recipe can name."""

from collections.abc import Callable
from functools import partial

from empathkit.training.examples import Example, Split
from empathkit.training.sets import (
    contrasts,
    emotions,
    everyday,
    invented,
    risk,
    support,
    swaps,
    taught,
    wassa,
    written,
)
from empathkit.training.sets.files import Folders
from empathkit.training.sets.pools import POOLS

SETS: dict[str, Callable[[Folders, Split], list[Example]]] = {
    reader.__name__: reader
    for reader in (
        wassa.wassa,
        support.epitome,
        support.annomi,
        support.esconv,
        support.claff,
        emotions.goemotions,
        emotions.empatheticdialogues,
        risk.suicidewatch,
        risk.stated_danger,
        risk.venting,
        risk.hard_times,
        risk.risk_near_misses,
        written.risk_phrases,
        written.buried_risk,
        written.long_sorrows,
        written.written_replies,
        written.buried_replies,
        written.emoji,
        everyday.everyday_talk,
        everyday.long_low_posts,
        invented.specific_replies,
        contrasts.moved_replies,
        contrasts.hollow_replies,
        swaps.swapped_people,
        taught.taught_swaps,
        taught.taught_moves,
    )
} | {f"taught_{pool}": partial(taught.taught, pool) for pool in POOLS}
