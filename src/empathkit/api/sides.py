"""One side of a comparison: from its store to the measures of the turns that count."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from empathkit.api.listener import Listener
from empathkit.api.scoring import Score, scored_threads
from empathkit.errors import EmpathkitError
from empathkit.evaluation.comparison import measure_turn
from empathkit.evaluation.counting import Counting, fingerprint, prompt_of
from empathkit.evaluation.metrics import Array
from empathkit.evaluation.pairing import Measured
from empathkit.formats.readers import chatlog
from empathkit.formats.store import Store


@dataclass(frozen=True)
class Side:
    name: str
    store: Store
    counting: Counting

    @classmethod
    def of(cls, letter: str, store: Store, speaker: str | None) -> Side:
        others = f" and {len(store.accounts) - 1:,} more" if len(store.accounts) > 1 else ""
        name = f"{letter} ({store.accounts[0].name}{others})"
        conversations = (thread.conversation for thread in store.threads())
        is_log = all(account.format is chatlog.FORMAT for account in store.accounts)
        return cls(name, store, Counting.of(name, conversations, speaker=speaker, is_log=is_log))

    def measure(self, score: Score, listener: Listener) -> list[Measured]:
        found: dict[Hashable, tuple[set[bytes | None], list[Array]]] = {}
        unread: Counter[str] = Counter()
        for thread, scores in scored_threads(self.store, score, listener):
            conversation, scored = thread.conversation, list(scores)
            counted = [at for at in self.counting.positions(conversation) if thread.origins[at]]
            unread.update(note for at in counted if (note := scored[at].note))
            # Pairs are scored apart, but those with one conversation id are resampled together.
            is_pair = thread.origins[0] is None
            key = (
                (id(thread.account), conversation.conversation_id) if is_pair else thread.first_row
            )
            prompts, replies = found.setdefault(key, (set(), []))
            prompts.add(fingerprint(prompt_of(conversation, counted)))
            replies += [
                measure_turn(conversation.turns[at].text or "", scored[at]._asdict())
                for at in counted
                if not scored[at].note
            ]
        measured = [
            Measured(frozenset(prompts - {None}) or None, np.array(replies))
            for prompts, replies in found.values()
            if replies
        ]
        self._tell(measured, unread, listener)
        return measured

    def _tell(self, measured: list[Measured], unread: Counter[str], listener: Listener) -> None:
        reasons = ", ".join(f"{count:,} {note}" for note, count in unread.most_common())
        if not measured:
            found = f"none can be scored ({reasons})" if unread else "there are none"
            raise EmpathkitError(
                f"{self.name}: nothing to compare. What counts is {self.counting}, and {found}. "
                "Give conversations with replies in English, or choose whose with --speaker."
            )
        turns = sum(len(each.replies) for each in measured)
        where = "1 conversation" if len(measured) == 1 else f"{len(measured):,} conversations"
        hint = " --speaker takes one person's." if self.counting.mixes_speakers else ""
        listener.say(f"{self.name}: counting {self.counting}, {turns:,} in {where}.{hint}")
        if unread:
            listener.warn(f"{self.name}: left out, since they cannot be scored: {reasons}.")
        if not self.counting.replies_only:
            listener.warn(
                f"{self.name}: none of them answers anyone, so support is empty. For a sheet of "
                "pairs, add --column context=NAME."
            )
