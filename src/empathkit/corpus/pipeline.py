"""Takes one conversation at a time through the filters, the cheap ones before the scorer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from empathkit.conversation import Conversation, Turn
from empathkit.corpus.cleaning import Cleaned, cleaned, trimmed
from empathkit.corpus.filters import ReplyFilter, Tally, ThreadFilter
from empathkit.corpus.labels import is_trivial, labels, seeks_comfort
from empathkit.corpus.pruning import Faults, Pruned, fault_in, possible_posts, pruned
from empathkit.corpus.records import FEWEST_SPEAKERS, LabelledThread, LabelledTurn, Split
from empathkit.corpus.speakers import Mentions, Pseudonyms
from empathkit.corpus.splits import Repeats, split_of
from empathkit.corpus.subjects import names_serious_disease, names_suicide
from empathkit.scoring.network import Floats
from empathkit.scoring.scorer import Scorer, Scores

Scored = Sequence[tuple[Scores, Floats]]
Posts = list[int]  # the turns that could open a thread


@dataclass
class _RemovedError(Exception):
    by: ThreadFilter


class _Text(NamedTuple):
    clean: list[Cleaned]
    texts: list[str]
    faults: Faults
    posts: Posts


class Screened(NamedTuple):
    conversation: Conversation
    text: _Text | ThreadFilter  # or the filter that removes it, whatever else is kept
    to_score: tuple[Conversation, Posts] | None = None


def score_each(scorer: Scorer, given: Sequence[tuple[Conversation, Posts]]) -> Iterator[Scored]:
    """The turns are scored as written and all of them, since `risk` may lie in what is cut.

    Most posts of a forum seek no comfort, and their replies are then left unscored.
    """
    for conversation, posts in given:
        if posts == [0]:
            alone = Conversation.link(conversation.conversation_id, conversation.turns[:1])
            scored = list(scorer.score_finely([alone]))
            if not seeks_comfort(alone, [scored[0][0]], 0):
                yield scored
                continue
        yield list(scorer.score_finely([conversation]))


class Pipeline:
    def __init__(self, scorer: Scorer, pseudonyms: Pseudonyms, repeats: Repeats) -> None:
        self.tally = Tally()
        self._scorer, self._pseudonyms, self._repeats = scorer, pseudonyms, repeats

    def screen(self, conversation: Conversation) -> Screened:
        """The filters that need no scores. It changes nothing, so it can run ahead of `take`."""
        try:
            text = self._text(conversation)
        except _RemovedError as removed:
            return Screened(conversation, removed.by)
        try:
            self._pruned(conversation, text.posts[0], text.texts, text.faults)
        except _RemovedError:
            return Screened(conversation, text)
        return Screened(conversation, text, (conversation, text.posts))

    def take(self, screened: Screened, scored: Scored) -> tuple[Split, LabelledThread] | None:
        """The thread and its split, or None where a filter removes it."""
        conversation = screened.conversation
        self.tally.threads_read += 1
        self.tally.turns_read += len(conversation.turns)
        try:
            thread, kept = self._filtered(screened, scored)
        except _RemovedError as removed:
            self.tally.threads[removed.by] += 1
            self.tally.turns[removed.by] += len(conversation.turns)
            return None
        post = thread.turns[0]
        split = split_of(post.text)
        self._repeats.add(post.text, (turn.text for turn in thread.turns), split)
        self.tally.threads_kept += 1
        self.tally.turns_kept += len(thread.turns)
        self.tally.posts_trimmed += post.trimmed
        self.tally.turns.update(kept.removed.elements())
        return split, thread

    def _text(self, conversation: Conversation) -> _Text:
        turns = conversation.turns
        _remove_if(_too_few_speak(turns), ThreadFilter.FEW_SPEAKERS)
        mentions = Mentions(self._pseudonyms, (turn.person for turn in turns if turn.person))
        clean = [cleaned(turn.text or "", mentions) for turn in turns]
        texts = [each.text for each in clean]
        # A mask can hide a subject, and so can a stretched spelling.
        everything = "\n".join([*(turn.text or "" for turn in turns), *texts])
        _remove_if(names_suicide(everything), ThreadFilter.SUICIDE)
        _remove_if(names_serious_disease(everything), ThreadFilter.DISEASE)
        faults = [fault_in(turn, text) for turn, text in zip(turns, texts, strict=True)]
        posts = possible_posts(conversation, faults)
        _remove_if(not posts, ThreadFilter.NO_POST)
        return _Text(clean, texts, faults, posts)

    def _filtered(self, screened: Screened, scored: Scored) -> tuple[LabelledThread, Pruned]:
        conversation, text = screened.conversation, screened.text
        if isinstance(text, ThreadFilter):
            raise _RemovedError(text)
        turns, (clean, texts, faults, posts) = conversation.turns, text
        self._pruned(conversation, posts[0], texts, faults)

        # What was kept since the screening may have changed which turns are repeats.
        scored = scored or next(score_each(self._scorer, [(conversation, posts)]))
        scores = [each for each, _ in scored]
        posts = [at for at in posts if seeks_comfort(conversation, scores, at)]
        _remove_if(not posts, ThreadFilter.NO_NEED)
        _remove_if(any(each.risk for each in scores), ThreadFilter.RISK)
        faults = [
            fault or (ReplyFilter.TRIVIAL if is_trivial(text, each) else None)
            for fault, text, each in zip(faults, texts, scores, strict=True)
        ]
        kept = self._pruned(conversation, posts[0], texts, faults)
        return self._labelled(turns, kept, clean, scored), kept

    def _pruned(
        self, conversation: Conversation, post: int, texts: Sequence[str], faults: Faults
    ) -> Pruned:
        opening = trimmed(texts[post])
        _remove_if(self._repeats.is_repost(opening), ThreadFilter.REPOST)
        split = split_of(opening)
        faults = [
            fault
            or (ReplyFilter.REPEAT if self._repeats.is_in_another_split(text, split) else None)
            for fault, text in zip(faults, texts, strict=True)
        ]
        kept = pruned(conversation, post, texts, faults)
        staying = [conversation.turns[at] for at in kept.parents]
        _remove_if(_too_few_speak(staying), ThreadFilter.FEW_LEFT)
        return kept

    def _labelled(
        self,
        turns: Sequence[Turn],
        kept: Pruned,
        clean: Sequence[Cleaned],
        scored: Scored,
    ) -> LabelledThread:
        """With new ids and no times, since the source's own would lead back to its names."""
        ids: dict[int | None, str] = {at: str(count) for count, at in enumerate(kept.parents, 1)}
        speakers = [self._pseudonyms.of.get(turns[at].person or "") for at in kept.parents]
        rounds = Conversation.link("", [Turn("", None, each) for each in speakers]).rounds
        labelled: list[LabelledTurn] = []
        for (at, parent), speaker, number in zip(
            kept.parents.items(), speakers, rounds, strict=True
        ):
            text = trimmed(clean[at].text)
            labelled.append(
                LabelledTurn(
                    turn_id=ids[at],
                    reply_to=ids.get(parent),
                    speaker=speaker,
                    round=number,
                    text=text,
                    emoji=clean[at].emoji,
                    trimmed=text != clean[at].text,
                    **labels(*scored[at], is_post=not labelled),
                )
            )
        return LabelledThread(f"thread_{self.tally.threads_kept + 1}", labelled)


def _too_few_speak(turns: Sequence[Turn]) -> bool:
    return len({turn.person for turn in turns if turn.person}) < FEWEST_SPEAKERS


def _remove_if(condition: bool, by: ThreadFilter) -> None:
    if condition:
        raise _RemovedError(by)
