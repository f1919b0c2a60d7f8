"""Chatbot logs: lists of `role` and `content` messages, or ShareGPT's `from` and `value`."""

from collections.abc import Iterable, Iterator
from typing import Any

from empathkit.formats.cells import as_id, as_message, null_as_none
from empathkit.formats.headers import result_names
from empathkit.formats.json_fields import Fields, iso_time, json_fields
from empathkit.formats.json_files import first_object
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_LISTS = ("messages", "conversations", "conversation")
# Bare messages with any other key are rows of a table, which keeps its columns.
_MESSAGE_KEYS = {
    *("role", "content", "from", "value", "name", "timestamp", "refusal", "annotations", "audio"),
    *("tool_calls", "tool_call_id", "function_call"),
}
_SPEAKER_KEYS = ("speaker", "author", "sender", "sender_name", "username", "user")
_LEFT_OUT = {
    **dict.fromkeys(("system", "developer"), "system messages"),
    **dict.fromkeys(("function_call", "tool_call", "tool_use"), "tool calls"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "tool_result"), "tool results"),
    "function_call_output": "tool results",
    "reasoning": "reasoning",
}


def recognises(source: Source) -> bool:
    return opens_a_log(first_object(source) or {})


def opens_a_log(first: dict[str, Any]) -> bool:
    if (key := _list_key(first)) is None:
        keys = first.keys()
        return keys <= _MESSAGE_KEYS and (keys >= {"role", "content"} or keys >= {"from", "value"})
    message = first[key][0] if first[key] else {}
    # It is empty where the head ends inside its text.
    return isinstance(message, dict) and (
        not message or not message.keys().isdisjoint({"role", "content", "value"})
    )


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    return read_items(json_fields(source), account)


def read_items(items: Iterable[Fields], account: Account) -> Iterator[Record]:
    taken: set[str] = set()
    for number, item in enumerate(items, 1):
        if (key := _list_key(item.raw)) is None:
            if "role" not in item.raw and "from" not in item.raw:
                raise item.wrong("messages", "a list of objects")
            yield from _turns([item], 1, None, account)
            continue
        if not (messages := item.objects(key)):
            account.left_out["empty conversations"] += 1
        id_key = "conversation_id" if "conversation_id" in item.raw else "id"
        if given := item.id(id_key):
            given = f"{given}#{number}" if given in taken else given
            taken.add(given)
        yield from _turns(messages, given or number, _own_columns(item, {id_key}, account), account)


def _list_key(item: dict[str, Any]) -> str | None:
    return next((key for key in _LISTS if isinstance(item.get(key), list)), None)


def _own_columns(item: Fields, taken: set[str], account: Account) -> dict[str, Any] | None:
    own = {
        str(name): value
        for name, value in item.raw.items()
        if name not in taken and not isinstance(value, (dict, list))
    }
    names = result_names(tuple(own))
    account.columns.update(dict.fromkeys(names))
    return dict(zip(names, map(null_as_none, own.values()), strict=True)) or None


def _turns(
    messages: list[Fields], conversation: str | int, extra: dict[str, Any] | None, account: Account
) -> Iterator[Record]:
    for message in messages:
        role = message.id("role") or message.id("from")
        # In OpenAI's Responses API, what is not a message has a type and no role.
        reason = _LEFT_OUT.get(str(role or message.raw.get("type")).lower())
        text = None if reason else _text(message)
        if text is None and (reason := reason or _tool_use(message)):
            account.left_out[reason] += 1
            continue
        time = iso_time(stamp) if (stamp := message.raw.get("timestamp")) else None
        speaker, taken = message.id("name") or role, _MESSAGE_KEYS | {"text"}
        if speaker is None and (key := next(filter(message.raw.get, _SPEAKER_KEYS), None)):
            speaker, taken = as_id(message.raw[key]), taken | {key}
        own = extra
        if not message.raw.keys() <= _MESSAGE_KEYS:
            own = (extra or {}) | (_own_columns(message, taken, account) or {})
        yield Record(text, conversation, None, speaker, None, time, None, own)


def _text(message: Fields) -> str | None:
    key = next((key for key in ("content", "value", "text") if key in message.raw), "content")
    if written := as_message(null_as_none(message.raw.get(key))) or message.text("refusal"):
        return written
    is_spoken = isinstance(message.raw.get("audio"), dict)
    return message.object("audio").text("transcript") or None if is_spoken else None


def _tool_use(message: Fields) -> str | None:
    """Why a message with no words is not a turn, if it is not."""
    if message.raw.get("tool_calls") or message.raw.get("function_call"):
        return "tool calls"
    parts = content if isinstance(content := message.raw.get("content"), list) else []
    kinds = (str(part.get("type")) for part in parts if isinstance(part, dict))
    return next(filter(None, map(_LEFT_OUT.get, kinds)), None)


FORMAT = Format("messages", recognises, read)
