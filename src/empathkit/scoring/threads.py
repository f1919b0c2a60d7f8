"""A conversation as one row of the queue: who is waiting, and why."""

from collections.abc import Iterator, Sequence

from empathkit.conversation import Conversation, same_person
from empathkit.formats.accounting import counted
from empathkit.formats.columns import Columns, Row
from empathkit.scoring.needs import Need, find_need
from empathkit.scoring.scorer import Scores
from empathkit.scoring.speakers import polarity_change

THREAD_COLUMNS: Columns = {
    "conversation_id": "text",
    "risk": "boolean",
    "status": "text",
    "reason": "text",
    "speaker": "text",
    "turn_id": "text",
    "timestamp": "text",
    "text": "text",
    "support_received": "number",
    "polarity_change": "number",
    "speakers": "integer",
    "turns": "integer",
    "rounds": "integer",
    "unread_turns": "integer",
}
Urgency = tuple[int, float]

_GAPS = {
    "not_english": "This turn is not in English, so it was not checked.",
    "partly_english": "Part of this turn seems not to be English, so that part was not checked.",
    "empty": "This turn has no text. It may be a picture or a voice note.",
    "deleted": "The opening turn was deleted, so it was not checked.",
    "danger": "This model does not score risk, so nobody was checked for danger.",
    "distress": "This model does not score polarity and intensity, so distress cannot be seen.",
    "warmth": "In distress, and no answer could be scored for support.",
}


def thread_row(conversation: Conversation, scores: Sequence[Scores]) -> tuple[Urgency, Row]:
    """The key sorts the most urgent first."""
    need = find_need(conversation, scores)
    turns = conversation.turns
    named = turns[need.about]
    theirs = [each for turn, each in zip(turns, scores, strict=True) if same_person(turn, named)]
    checked = [each.risk for each in scores if each.risk is not None]
    return need.urgency, {
        "conversation_id": conversation.conversation_id,
        "risk": any(checked) if checked else None,
        "status": need.status,
        "reason": " ".join([_reason(need), *_caveats(need, scores)]),
        "speaker": named.speaker,
        "turn_id": named.turn_id,
        "timestamp": named.timestamp,
        "text": named.text,
        "support_received": need.heard.warmest,
        "polarity_change": polarity_change(theirs),
        "speakers": len({turn.person for turn in turns} - {None}) or None,
        "turns": len(turns),
        "rounds": conversation.rounds[-1],
        "unread_turns": sum(each.note is not None for each in scores),
    }


def _reason(need: Need) -> str:
    if need.gap:
        return _GAPS[need.gap]
    if need.status == "no_need":
        return "No distress was found."
    answers = counted(need.heard.answers, "answer") if need.heard.answers else "no answer"
    if need.status == "risk":  # no warmth makes this safe, so none is mentioned
        return f"May be in danger of suicide or self-harm, and has {answers}."
    if need.status == "supported":
        return "In distress, and has had a warm answer."
    return f"In distress, and has {answers}{' but no warm one' * (need.status == 'unsupported')}."


def _caveats(need: Need, scores: Sequence[Scores]) -> Iterator[str]:
    """One row names one turn, which must not hide the rest."""
    rest = [each for at, each in enumerate(scores) if at != need.about]
    if flagged := sum(bool(each.risk) for each in rest):
        yield f"{counted(flagged, 'other turn')} may tell of danger too."
    if unread := sum(each.note is not None for each in rest):
        yield f"{counted(unread, 'other turn')} could not be read."
