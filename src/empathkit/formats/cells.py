"""A cell's value, of whatever type its table gave it, as a turn needs it."""

import json
import re
from collections.abc import Container
from datetime import date, time
from typing import Any

_NULL_SPELLINGS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "-"})
_REDDIT_ID, _REDDIT_LINK = re.compile("[0-9a-z]+"), re.compile("t[13]_[0-9a-z]+")
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")
_UNSPOKEN_PARTS = ("reasoning", "reasoning_text", "thinking", "tool_call", "tool_result")


def null_as_none(value: Any) -> Any:
    try:
        return None if value != value else value  # only NaN and NaT differ from themselves
    except TypeError:  # pandas' NA, which is neither true nor false
        return None
    except ValueError:  # an array
        return value


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace") or None
    if isinstance(value, (dict, list)):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return str(value)


def as_id(value: Any) -> str | None:
    name = (value if type(value) is str else as_text(value) or "").strip()
    # A column of numbers with a gap in it is saved as floats.
    if name[-2:] == ".0" and name[:-2].lstrip("-").isdigit():
        return name[:-2]
    return name or None


def as_link(value: Any, turn_id: str | None) -> str | None:
    """`turn_id` is the row's own. Reddit gives ids bare, but links with `t1_` or `t3_`."""
    name = as_id(value)
    if name and turn_id and _REDDIT_LINK.fullmatch(name) and _REDDIT_ID.fullmatch(turn_id):
        return name[3:]
    return None if name and name.lower() in _NULL_SPELLINGS else name


def respelt_link(link: str, ids: Container[str]) -> str:
    """For a table that gives only some Reddit ids their `t1_` or `t3_`."""
    others = [link[3:]] if _REDDIT_LINK.fullmatch(link) else [f"t1_{link}", f"t3_{link}"]
    return next((each for each in [link, *others] if each in ids), link)


def as_message(value: Any) -> str | None:
    """A chat message's content can be a list of parts, of which only the text is speech."""
    if isinstance(value, (dict, list)):
        texts = map(_part_text, value if isinstance(value, list) else [value])
        return "\n".join(text for text in texts if text and isinstance(text, str)) or None
    return as_text(value)


def _part_text(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    if part.get("type") in _TEXT_PARTS:
        return part.get("text") or part.get("value") or part.get("refusal")
    return None if part["type"] in _UNSPOKEN_PARTS else part.get("text")
