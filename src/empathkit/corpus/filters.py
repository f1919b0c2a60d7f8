"""The filters, in the order in which they apply, and a count of what each removed."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from empathkit.corpus.records import FEWEST_SPEAKERS, FEWEST_WORDS, MOST_WORDS

TRIVIAL_WORDS = 6


class ThreadFilter(Enum):
    FEW_SPEAKERS = f"fewer than {FEWEST_SPEAKERS} known speakers"
    SUICIDE = "suicide or self-harm named in words"
    DISEASE = "a serious disease named in words"
    NO_POST = f"post missing, deleted, not English or under {FEWEST_WORDS} words"
    REPOST = "repost of a kept thread"
    FEW_LEFT = f"fewer than {FEWEST_SPEAKERS} speakers left by the reply filters"
    NO_NEED = "post does not seek comfort"
    RISK = "a turn that the scorer flags as risk"


class ReplyFilter(Enum):
    BEFORE_POST = "said before the post"
    UNREAD = "empty, deleted or not English"
    BOT = "written by a bot"
    SHORT = f"under {FEWEST_WORDS} words"
    LONG = f"over {MOST_WORDS} words"
    REPEAT = "already in its thread or in another split"
    TRIVIAL = f"trivial (weak empathy in at most {TRIVIAL_WORDS} words)"
    ORPHAN = "answers a turn that is gone"


@dataclass
class Tally:
    """Each thread and each turn is counted once: as kept, or under the filter that removed it."""

    threads_read: int = 0
    turns_read: int = 0
    threads_kept: int = 0
    turns_kept: int = 0
    posts_trimmed: int = 0
    threads: Counter[ThreadFilter] = field(default_factory=Counter)
    turns: Counter[ThreadFilter | ReplyFilter] = field(default_factory=Counter)

    def removed_threads(self) -> str:
        return "; ".join(f"{each.value}: {count:,}" for each, count in self.threads.most_common())
