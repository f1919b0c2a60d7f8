"""Which of a table's columns are ours, and what the others are called in a result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from empathkit.errors import EmpathkitError
from empathkit.formats.columns import TURN_COLUMNS
from empathkit.formats.record import ReadOptions

OURS = ("text", "conversation_id", "reply_to", "turn_id", "speaker", "timestamp", "context")
RESERVED = frozenset(TURN_COLUMNS) | {
    *("empathy", "intensity", "polarity", "reaction", "interpretation", "exploration"),
    *("reaction_level", "interpretation_level", "exploration_level", "evidence", "support"),
    *("emotion", "risk", "note", "source", "model"),
}
_NOT_IN_A_KEY = re.compile(r"[\W_]+")


def name_key(name: str) -> str:
    """The same for `Turn ID`, `turnId` and `turn_id`."""
    return _NOT_IN_A_KEY.sub("", name).casefold()


def _keys(names: str) -> list[str]:
    return [name_key(name) for name in names.split()]


# The names within one tier are equally likely to hold the text.
_TEXT_TIERS = (
    _keys("text"),
    _keys(
        "message body utterance content contents msg message_text message_body message_content "
        "utterance_text comment_text comment_body text_content turn_text full_text"
    ),
    _keys("comment post response reply answer sentence tweet selftext post_text response_text"),
)
_TEXT_KEYS = frozenset(key for tier in _TEXT_TIERS for key in tier)
_PAIRS = (_keys("prompt response"), _keys("prompt completion"), _keys("seeker_post response_post"))
_MESSAGE_IDS = _keys("turn_id message_id msg_id comment_id utterance_id tweet_id")
# These name the turn only where replies point at them. Elsewhere they may be a person or a thread.
_LINKED_IDS = _keys("id post_id")
_COUNTERS = _keys("turn turn_number turn_no turn_index turn_idx utterance_index utterance_idx")
# The likeliest first.
_NAMES = {
    "conversation_id": _keys(
        "conversation_id conv_id convo_id dialogue_id dialog_id thread_id conversation dialogue "
        "dialog thread chat_id session_id transcript_id discussion_id submission_id link_id "
        "session"
    ),
    "reply_to": _keys(
        "reply_to reply_to_id in_reply_to in_reply_to_id replies_to parent_id parent_comment_id "
        "parent_message_id parent"
    ),
    "turn_id": _MESSAGE_IDS + _LINKED_IDS + _COUNTERS,
    "speaker": _keys(
        "speaker speaker_name author author_name sender sender_name user_name user from "
        "speaker_id speaker_idx author_id sender_id user_id interlocutor participant "
        "participant_id name role"
    ),
    "timestamp": _keys(
        "timestamp date_time created_at created_utc sent_at posted_at created ts date time"
    ),
}
_KNOWN_KEYS = _TEXT_KEYS.union(*_PAIRS, *_NAMES.values())


@dataclass(frozen=True)
class ColumnPlan:
    """Columns are given by position, since a header can repeat a name or leave one out."""

    ours: dict[str, int]  # by our name; it always has "text"
    extra: dict[str, int]  # the user's own, in order, by their name in a result
    role: int | None  # names the speaker of a chat message that has no `name`
    remarks: list[str]
    names: list[str]  # as given, made distinct


def text_position(header: Sequence[str], options: ReadOptions) -> int | None:
    """Where a text column is, if these cells have a name for one."""
    if theirs := options.columns.get("text"):
        return _position(_distinct(header), theirs)
    found = _text_candidates([name_key(name) for name in header])[0]
    return found[0] if found else None


def count_known(header: Sequence[str]) -> int:
    return sum(name_key(name) in _KNOWN_KEYS for name in header)


def column_plan(header: Sequence[str], options: ReadOptions, name: str) -> ColumnPlan:
    """`name` is the input's, for errors."""
    names = _distinct(header)
    ours = dict(_chosen(names, options, name))
    keys = ["" if at in ours.values() else name_key(each) for at, each in enumerate(header)]
    remarks = []
    if "text" not in ours:
        ours["text"], context = _only_text(header, names, keys, name)
        if context is not None and "context" not in options.columns:
            ours["context"] = context
        rivals = [at for at, key in enumerate(keys) if key in _TEXT_KEYS]
        if set(rivals) - set(ours.values()) and keys[ours["text"]] != "text":
            remarks.append(_preference("text", names[ours["text"]]))
        if "context" in keys and "context" not in ours and keys[ours["text"]] == "response":
            remarks.append(f"--column context={names[keys.index('context')]} reads rows as pairs.")
    for our, wanted in _NAMES.items():
        unwanted = () if "reply_to" in ours else _LINKED_IDS
        found = [at for at, key in enumerate(keys) if key in wanted and key not in unwanted]
        if found and our not in options.columns:
            ours[our] = best = min(found, key=lambda at: (wanted.index(keys[at]), names[at] != our))
            if len(found) > 1 and keys[best] not in (wanted[0], "name"):
                remarks.append(_preference(our, names[best]))
    if "turn_id" in ours and "postid" in keys and "conversation_id" not in options.columns:
        post = keys.index("postid")
        if post != ours["turn_id"]:  # beside a comment's own id, it is the post commented on
            ours.setdefault("conversation_id", post)
    is_chat = "speaker" in ours and keys[ours["speaker"]] == "name" and "role" in keys
    taken = {at for our, at in ours.items() if our != "context"}
    role = keys.index("role") if is_chat else None
    return ColumnPlan(ours, _extra(names, taken), role, remarks, names)


@lru_cache(maxsize=16)  # a chat log asks for each conversation
def result_names(own: tuple[str, ...]) -> tuple[str, ...]:
    """The user's columns as a result names them: one that has a name of ours gets `input_`."""
    used = {name.casefold() for name in own} | RESERVED
    names = []
    for name in own:
        if name.casefold() in RESERVED:
            while name.casefold() in used:
                name = f"input_{name}"
            used.add(name.casefold())
        names.append(name)
    return tuple(names)


def no_column(name: str, our: str, options: ReadOptions, header: Sequence[str]) -> EmpathkitError:
    listed = f" Its columns are {_quoted(header)}." if header else ""
    if theirs := options.columns.get(our):
        return EmpathkitError(
            f'{name}: no column is named "{theirs}".{listed} Correct --column {our}={theirs}.'
        )
    return EmpathkitError(
        f'{name}: no column is named "text".{listed} '
        "Name the one that holds the messages with --column text=NAME."
        + ("" if header[1:] else " If it is not a table, name its format with --format.")
    )


def _chosen(names: list[str], options: ReadOptions, name: str) -> Iterator[tuple[str, int]]:
    for our, theirs in options.columns.items():
        if our not in OURS:
            raise EmpathkitError(
                f"--column {our}={theirs}: the name before = must be one of {', '.join(OURS)}."
            )
        if theirs:  # with none, no column is read as this one
            if (at := _position(names, theirs)) is None:
                raise no_column(name, our, options, names)
            yield our, at


def _position(names: Sequence[str], wanted: str) -> int | None:
    if wanted in names:
        return names.index(wanted)
    key = name_key(wanted)
    return next((at for at, name in enumerate(names) if key and name_key(name) == key), None)


def _text_candidates(keys: list[str]) -> tuple[list[int], int | None]:
    """The equally likely text columns, and the column that they answer in a sheet of pairs."""
    exact, likely, possible = (
        [at for at, key in enumerate(keys) if key in tier] for tier in _TEXT_TIERS
    )
    if not (exact or likely):
        for context, text in _PAIRS:
            if context in keys and text in keys:
                return [at for at, key in enumerate(keys) if key == text], keys.index(context)
    return exact or likely or possible, None


def _only_text(
    header: Sequence[str], names: list[str], keys: list[str], name: str
) -> tuple[int, int | None]:
    found, context = _text_candidates(keys)
    if not found:
        raise no_column(name, "text", ReadOptions(), names)
    exact = [at for at in found if header[at] == "text"]
    if len(found := exact or found) > 1:
        raise EmpathkitError(
            f"{name}: each of {_quoted([names[at] for at in found])} could hold the messages. "
            "Choose with --column text=NAME, and add --column context=NAME if it answers another."
        )
    return found[0], context


def _preference(our: str, theirs: str) -> str:
    return f'"{theirs}" is read as {our}; --column {our}=NAME picks another column.'


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name[:60]}"' for name in names[:30]) + (", ..." if names[30:] else "")


def _distinct(header: Sequence[str]) -> list[str]:
    given, names = set(header), dict[str, None]()
    for number, cell in enumerate(header, 1):
        name = stem = cell if cell.strip() else f"column_{number}"
        repeat = 1
        while name in names or (name != cell and name in given):
            repeat += 1
            name = f"{stem}_{repeat}"
        names[name] = None
    return list(names)


def _extra(names: list[str], taken: set[int]) -> dict[str, int]:
    kept = {name: at for at, name in enumerate(names) if at not in taken}
    return dict(zip(result_names(tuple(kept)), kept.values(), strict=True))
