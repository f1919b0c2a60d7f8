"""The objects in a JSON file of any size. `json_fields` checks what is inside them."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from empathkit.errors import EmpathkitError
from empathkit.formats import limits
from empathkit.formats.source import Source

_Events = Iterator[tuple[str, Any]]

_LOADED_CHARACTERS = 1 << 21  # a longer document is streamed
_BLOCK = 1 << 16
_OPENS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"\]])')
_OPENS_OBJECT = re.compile(r"\s*(?:\[\s*)?(?=\{)")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][\da-f]{2}", re.IGNORECASE)


def first_object(source: Source) -> dict[str, Any] | None:
    """The file's first object, or of a huge one as much as the head holds. Do not change it."""
    try:
        return _first_object(source, source.head)
    except EmpathkitError:
        return None


def opens_json(source: Source) -> bool:
    return bool(_OPENS_JSON.match(source.head))


def is_array(source: Source) -> bool:
    return source.head.lstrip().startswith("[")


def json_objects(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object and its place, from JSON Lines, an array, or one object."""
    for place, value in _lines(source) if _is_lines(source) else _document(source):
        yield place, _object(source, place, value)


def json_objects_under(source: Source, key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Streams the array that the file's one object holds under `key`."""
    for place, value in _streamed(source, key):
        yield place, _object(source, place, value)


@lru_cache(maxsize=1)  # every JSON format asks in turn
def _first_object(source: Source, head: str) -> dict[str, Any] | None:
    if not (opening := _OPENS_OBJECT.match(head)):
        return None
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(head, opening.end())[0]
    # The keys that tell the format can stand behind a long text.
    with suppress(ValueError, RecursionError, EmpathkitError), source.text() as file:
        return json.JSONDecoder().raw_decode(file.read(_LOADED_CHARACTERS), opening.end())[0]
    partial: dict[str, Any] = {}
    with suppress(ValueError, RecursionError):
        events = _events([head[opening.end() :]])
        next(events)
        _fill(partial, events, 1)
    return partial or None


def _is_lines(source: Source) -> bool:
    first, ended, _ = source.head.lstrip().partition("\n")
    if is_array(source):
        return False
    try:
        return not ended or json.loads(first) is not None
    except ValueError, RecursionError:
        return False


def _lines(source: Source) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace():
            place = f"line {number}"
            yield place, _loaded(source, line, place)


def _document(source: Source) -> Iterator[tuple[str, Any]]:
    with source.text() as file:
        text = file.read(_LOADED_CHARACTERS)
    if len(text) == _LOADED_CHARACTERS:
        yield from _streamed(source, None)
    elif isinstance(value := _loaded(source, text, None), list):
        yield from ((f"item {number}", item) for number, item in enumerate(value, 1))
    else:
        yield "item 1", value


def _loaded(source: Source, text: str, place: str | None) -> Any:
    try:
        value = json.loads(_without_half_characters(text))
        if (
            isinstance(value, (dict, list))
            and text.count("{") + text.count("[") > limits.JSON_DEPTH
        ):
            _check_depth(value)
    except (ValueError, RecursionError) as error:
        raise _refusal(source, place or f"line {getattr(error, 'lineno', 1)}", error) from error
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise RecursionError


def _streamed(source: Source, key: str | None) -> Iterator[tuple[str, Any]]:
    number = 1
    with source.text() as file:
        try:
            events = _events(iter(lambda: file.read(_BLOCK), ""))
            event, value = next(events)
            if key is not None and not (event == "start_map" and _reach_array(events, key)):
                raise source.error(f'it has no "{key}" list. Check --format, or export it again.')
            if key is None and event != "start_array":
                yield "item 1", _fill({}, events, 1) if event == "start_map" else value
            else:
                for event, value in events:
                    if event == "end_array":
                        break
                    yield f"item {number}", _value(event, value, events, 1)
                    number += 1
            for _ in events:  # a file that is cut off after the array is still cut off
                pass
        except UnicodeError:
            raise  # `source` explains it
        except (ValueError, RecursionError) as error:
            raise _refusal(source, f"item {number}", error) from error


def _reach_array(events: _Events, key: str) -> bool:
    for event, name in events:
        if event == "end_map":
            break
        event, value = next(events)
        if name == key and event == "start_array":
            return True
        _value(event, value, events, 1)
    return False


def _events(blocks: Iterable[str]) -> _Events:
    """Those before a fault are given; the fault is a ValueError, as it is in `json`."""
    import ijson

    ready = ijson.sendable_list()
    # Its own float mode overflows on long integers, so `_fill` converts its decimals.
    parser = ijson.basic_parse_coro(ready)
    try:
        for block in _ending_at_quotes(blocks):
            parser.send(_without_half_characters(block).encode())
            yield from ready
            ready.clear()
        parser.close()
    except (ijson.JSONError, ArithmeticError) as error:
        yield from ready
        raise ValueError from error
    except SystemError as error:  # an integer too long for Python; `ready` is unsafe to read
        raise ValueError from error
    yield from ready


def _ending_at_quotes(blocks: Iterable[str]) -> Iterator[str]:
    """So that no escape is split, and no long string is scanned anew with each block."""
    held: list[str] = []
    for block in blocks:
        is_full = len(held) * _BLOCK > _LOADED_CHARACTERS
        if cut := len(block) if is_full else block.rfind('"') + 1:
            yield "".join(held) + block[:cut]
            held.clear()
        held.append(block[cut:])
    if rest := "".join(held):
        yield rest


def _value(event: str, value: Any, events: _Events, depth: int) -> Any:
    if event in ("start_map", "start_array"):
        return _fill({} if event == "start_map" else [], events, depth + 1)
    return value


def _fill(container: Any, events: _Events, depth: int) -> Any:
    """ijson's own builders have no depth limit, and need memory by the square of the depth."""
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    key = None
    for event, value in events:
        if event == "map_key":
            key = value
            continue
        if event in ("end_map", "end_array"):
            break
        if opens := event in ("start_map", "start_array"):
            value = {} if event == "start_map" else []
        elif event == "number" and not isinstance(value, int):
            value = float(value)
        if key is None:
            container.append(value)
        else:
            container[key] = value
        if opens:  # joined to its parent first, so that a cut-off object keeps what it has
            _fill(value, events, depth + 1)
    return container


def _without_half_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no output file could hold."""
    if _SURROGATE.search(text):
        return _ESCAPE.sub(lambda escape: escape[1] or "\ufffd", text)
    return text


def _object(source: Source, place: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise source.error("it is not a JSON object. Write each record as {...}.", place)
    return value


def _refusal(source: Source, place: str, error: Exception) -> EmpathkitError:
    if isinstance(error, RecursionError):
        return source.error(
            f"the JSON is nested over {limits.JSON_DEPTH} levels deep. Flatten the record.", place
        )
    return source.error("the JSON is cut off or malformed. Mend it, or export it again.", place)
