"""The counts behind the overview, which is drawn without a script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from empathkit.scoring.measures import EMOTIONS, KINDS
from empathkit.scoring.needs import STATUSES
from empathkit.scoring.scorer import Scores

STATUS_LABELS = {status: status.replace("_", " ").capitalize() for status in STATUSES} | {
    "risk": "Possible risk"
}
_HIGHEST_SUPPORT = 2 * len(KINDS)
_BINS_PER_POINT = 2


@dataclass(frozen=True)
class Overview:
    turns: int
    unread: int
    checked: int  # for risk
    replies: int  # that were scored
    statuses: dict[str, int]
    emotions: dict[str, int]
    levels: dict[str, Counter[int]]  # by kind
    support: dict[float, int]  # by the lower edge of its bin

    @classmethod
    def of(cls, statuses: Sequence[str], scores: Sequence[Scores]) -> Overview:
        by_status, by_emotion = Counter(statuses), Counter(each.emotion for each in scores)
        bins = _HIGHEST_SUPPORT * _BINS_PER_POINT
        supports = (each.support for each in scores if each.support is not None)
        by_bin = Counter(min(int(each * _BINS_PER_POINT), bins - 1) for each in supports)
        return cls(
            turns=len(scores),
            unread=sum(each.note is not None for each in scores),
            checked=sum(each.risk is not None for each in scores),
            replies=by_bin.total(),
            statuses={status: by_status[status] for status in STATUSES},
            emotions={emotion: by_emotion[emotion] for emotion in EMOTIONS},
            levels={
                kind: Counter(getattr(each, f"{kind}_level") for each in scores) for kind in KINDS
            },
            support={at / _BINS_PER_POINT: by_bin[at] for at in range(bins)},
        )
