"""`reply`: a row per draft, most urgent conversation first."""

import heapq
import math
import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.api.scoring import SCORE_COLUMNS, score_fields, scored_threads
from empathkit.api.sender import find_sender
from empathkit.api.workers import DRAFTING, HERE, Workers
from empathkit.drafting import SERVER_SECONDS
from empathkit.drafting.drafts import Sender, write_drafts
from empathkit.drafting.generator import Generator
from empathkit.drafting.request import GUIDANCE, Request, make_request
from empathkit.errors import EmpathkitError
from empathkit.formats.columns import Columns, Row
from empathkit.formats.store import Store, Thread
from empathkit.scoring.scorer import Scorer, Scores
from empathkit.scoring.sensibility import LEVELS, Level

REPLY_COLUMNS: Columns = {
    "conversation_id": "text",
    "reply_to": "text",
    "rank": "integer",
    "text": "text",
    **SCORE_COLUMNS,
    "guidance": "text",
    "reply_to_speaker": "text",
    "reply_to_text": "text",
    "source": "text",
}
MOST_DRAFTS = 10
_MOST_SECONDS = 86_400


@dataclass(frozen=True)
class ReplyOptions:
    n: int = 3
    conversation: str | None = None
    to: str | None = None
    speaker: str | None = None
    sensibility: Level | None = None  # without it, the speaker's own, or else strong
    seed: int | None = None
    limit: int | None = None
    generator: str | None = None
    generator_model: str | None = None
    generator_timeout: float = SERVER_SECONDS
    device: str = "cpu"

    def __post_init__(self) -> None:
        if not 1 <= self.n <= MOST_DRAFTS:
            raise EmpathkitError(f"-n {self.n}: ask for 1 to {MOST_DRAFTS} drafts.")
        if self.limit is not None and self.limit < 1:
            raise EmpathkitError(f"--limit {self.limit}: ask for at least one conversation.")
        if self.sensibility not in (None, *LEVELS):
            raise EmpathkitError(
                f"--sensibility {self.sensibility}: choose weak, moderate or strong."
            )
        if not 0 < self.generator_timeout <= _MOST_SECONDS:
            raise EmpathkitError(
                f"--generator-timeout {self.generator_timeout:g}: give seconds, from above 0 to "
                f"{_MOST_SECONDS:,}."
            )


@dataclass
class _Writer:
    """Writes drafts wherever it is sent, and loads its generator there."""

    options: ReplyOptions
    sender: Sender
    scorer: Scorer
    seed: int
    generator: Generator | None = None

    def write(self, request: Request) -> Iterator[tuple[list[tuple[str, Scores]], float]]:
        """Once: the drafts, and the seconds that they took."""
        # Even for a refusal, so that no row comes before the news of a missing model.
        self.generator = self.generator or _generator(self.options, Listener())
        started, drafts = time.monotonic(), []
        if not request.refusal:
            drafts = write_drafts(
                request,
                self.sender,
                self.generator,
                self.scorer,
                count=self.options.n,
                seed=self.seed,
            )
        yield drafts, time.monotonic() - started


def _generator(options: ReplyOptions, listener: Listener) -> Generator:
    return load_generator(
        options.generator,
        listener,
        model=options.generator_model,
        seconds=options.generator_timeout,
        device=options.device,
    )


def _drafted(
    queue: list[Request],
    store: Store,
    scorer: Scorer,
    options: ReplyOptions,
    listener: Listener,
    workers: Workers,
) -> Iterator[list[tuple[str, Scores]]]:
    """The drafts for each request, in order."""
    to_draft = sum(request.refusal is None for request in queue)
    if not to_draft:
        yield from ([] for _ in queue)
        return
    generator = _generator(options, listener) if workers is HERE else None
    if options.generator and os.path.isdir(options.generator):  # noqa: PTH112
        # A worker has another working folder.
        options = replace(options, generator=str(Path(options.generator).absolute()))
    sender = find_sender(store, scorer, options.speaker, options.sensibility, listener)
    seed = random.randrange(2**32) if options.seed is None else options.seed
    writer, announced = _Writer(options, sender, scorer, seed, generator), to_draft < 2
    written = workers.map(writer.write, zip(queue, queue, strict=True), DRAFTING)
    for done, (request, results) in enumerate(written):
        listener.progress("Drafting", done, len(queue))
        ((drafts, seconds),) = results
        if not (announced or request.refusal):
            announced, rounds = True, math.ceil(to_draft / workers.count(DRAFTING))
            listener.say(
                f"Drafting in {to_draft:,} conversations will take about "
                f"{_duration(seconds * rounds)}. --limit N takes only the most urgent."
            )
        yield drafts


def reply_rows(
    store: Store, scorer: Scorer, options: ReplyOptions, listener: Listener, workers: Workers
) -> Iterator[Row]:
    found = _requests(store, scorer, options, listener, workers)
    queue = heapq.nsmallest(options.limit or store.turns, found, lambda each: each[0].need.urgency)
    drafted = _drafted([request for request, _ in queue], store, scorer, options, listener, workers)
    for (request, source), drafts in zip(queue, drafted, strict=True):
        target = request.chain[-1]
        row = dict.fromkeys(REPLY_COLUMNS) | {
            "conversation_id": request.conversation_id,
            "reply_to": target.turn_id,
            "reply_to_speaker": target.speaker,
            "reply_to_text": request.text,
            "source": source,
        }
        for rank, (text, scores) in enumerate(drafts, 1):
            yield row | {"rank": rank, "text": text} | score_fields(scores, text)
        if not drafts:
            note = request.refusal or "no_safe_draft"
            yield row | {
                "evidence": [],
                "note": note,
                "guidance": request.guidance or GUIDANCE[note],
            }


def _requests(
    store: Store, scorer: Scorer, options: ReplyOptions, listener: Listener, workers: Workers
) -> Iterator[tuple[Request, str]]:
    chosen = _chosen(store, options)
    for thread, scores in scored_threads(store, scorer.score, listener, chosen, workers.map):
        ids = [turn.turn_id for turn in thread.conversation.turns]
        # In a sheet of pairs, it is the post that wants an answer.
        to = ids.index(options.to) if options.to else 0 if thread.origins[0] is None else None
        request = make_request(thread.conversation, list(scores), to=to, helper=options.speaker)
        yield request, thread.account.name


def _chosen(store: Store, options: ReplyOptions) -> Iterator[Thread] | list[Thread]:
    threads = store.threads()
    names = ", ".join(account.name for account in store.accounts[:3])
    if options.conversation is None and options.to is None:
        return threads
    named = (
        each
        for each in threads
        if options.conversation in (None, each.conversation.conversation_id)
    )
    if options.to is None:
        if chosen := list(named):
            return chosen
        raise EmpathkitError(
            f"{names}: no conversation has the id {options.conversation}. "
            "`empathkit score` shows the ids."
        )
    holding = (
        each
        for each in named
        if any(turn.turn_id == options.to for turn in each.conversation.turns)
    )
    chosen = list(islice(holding, 2))
    if not chosen:
        where = f" in conversation {options.conversation}" if options.conversation else ""
        raise EmpathkitError(
            f"{names}: no turn{where} has the id {options.to}. `empathkit score` shows the ids."
        )
    if len(chosen) > 1:
        raise EmpathkitError(
            f"{names}: several conversations have a turn {options.to}. Name one input, and one "
            "conversation with --conversation."
        )
    return chosen


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
