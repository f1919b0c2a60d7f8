"""WebVTT captions, as Teams and Zoom save a meeting."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple
from unicodedata import normalize

from empathkit.formats.readers.labels import label, speakers
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_SIGNATURE = re.compile(r"\s*WEBVTT(?:\s|$)")
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)[.,](\d{1,3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_SUBRIP = re.compile(rf"\s*\d+[ \t]*[\r\n]{_TIMING.pattern}")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?:\s([^<>]*+))?>|</v>")
# Only what starts like a tag or a time, since exporters leave the < of "I <3 you" unescaped.
# Ruby text goes with its tag: it is how the word before it is said.
_TAG = re.compile(r"<rt(?:\.[^<>]*+)?>[^<]*+|<(?:/?[A-Za-z]|\d\d++:)[^<>]*+>")
_ZOOM_NAME = re.compile(r"([^:]{1,80}):(?: |$)")
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)]?$|[\])]$")
_CUES_SAMPLED = 500
_PAUSE = 2000  # milliseconds
_LONGEST_SENTENCE = 30  # cues, for captions that have no punctuation


class _Speech(NamedTuple):
    start: int
    end: int
    speaker: str | None
    text: str


def recognises(source: Source) -> bool:
    return bool(_SIGNATURE.match(source.head) or _SUBRIP.match(source.head))


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    account.seconds = lambda timestamps: None  # the cues are in order already
    sample = list(islice(_speech(source, Counter()), _CUES_SAMPLED))
    has_voices = any(each.speaker for each in sample)
    speech = _speech(source, account.left_out)
    turns = _turns(speech if has_voices else _named(speech, sample, source), has_voices=has_voices)
    for number, cues in enumerate(turns, 1):
        text = " ".join(cue.text for cue in cues if cue.text) or None
        yield Record(text, 1, str(number), cues[0].speaker, timestamp=_clock(cues[0].start))


def _turns(speech: Iterator[_Speech], *, has_voices: bool) -> Iterator[list[_Speech]]:
    turn: list[_Speech] = []
    for cue in speech:
        if turn and not _continues(turn, cue, has_voices=has_voices):
            yield turn
            turn = []
        turn.append(cue)
    if turn:
        yield turn


def _continues(turn: list[_Speech], cue: _Speech, *, has_voices: bool) -> bool:
    if cue.speaker is not None or (has_voices and turn[0].speaker is not None):
        return cue.speaker == turn[0].speaker
    # A cue with no name could be anyone's, unless it finishes a sentence.
    return (
        not _SENTENCE_END.search(turn[-1].text[-2:])
        and cue.start - turn[-1].end <= _PAUSE
        and len(turn) < _LONGEST_SENTENCE
    )


def _named(speech: Iterator[_Speech], sample: list[_Speech], source: Source) -> Iterator[_Speech]:
    """Takes `Name: ` off the front of each cue."""
    # Zoom names nearly every cue, and a display name can look like anything.
    named = Counter(bool(_ZOOM_NAME.match(each.text)) for each in sample)
    is_zoom = named[True] > 2 * named[False]
    labels = (label(each.text) for each in _speech(source, Counter()))
    people = set() if is_zoom else speakers(filter(None, labels))
    for cue in speech:
        found = _ZOOM_NAME.match(cue.text)
        if found and not cue.speaker and (is_zoom or normalize("NFC", found[1].strip()) in people):
            yield _Speech(cue.start, cue.end, found[1].strip(), cue.text[found.end() :])
        else:
            yield cue


def _speech(source: Source, left_out: Counter[str]) -> Iterator[_Speech]:
    """What each voice says in each cue."""
    for timing, lines in _cues(source, left_out):
        start, end = _milliseconds(timing.groups("0")[:4]), _milliseconds(timing.groups("0")[4:])
        parts = ["", *_VOICE.split(" ".join(lines))]
        said = [
            _Speech(start, end, _plain(voice or "") or None, text)
            for voice, markup in zip(parts[::2], parts[1::2], strict=True)
            if (text := _plain(markup))
        ]
        if not said:
            left_out["empty cues"] += 1
        yield from said


def _cues(source: Source, left_out: Counter[str]) -> Iterator[tuple[re.Match[str], list[str]]]:
    timing: re.Match[str] | None = None
    block: list[str] = []
    for number, line in enumerate(chain(source.lines(), [""]), 1):
        if "-->" in line and (found := _TIMING.match(line)):
            if timing:  # the blank line between two cues is missing
                yield timing, block[:-1] if block and block[-1].strip().isdigit() else block
            timing, block = found, []  # what came just before is the cue's id
        elif "-->" in line and not timing and not (block and _NOT_A_CUE.match(block[0])):
            if not _NOT_A_CUE.match(line):
                raise source.error(
                    "a cue's times are cut off or malformed. "
                    "Write them as 00:00:01.000 --> 00:00:02.000, or download the file again.",
                    f"line {number}",
                )
            block.append(line)
        elif line.strip() or (timing and not block and line.strip("\r\n")):
            block.append(line)
        else:
            if timing:
                yield timing, block
            elif block and not _SIGNATURE.match(block[0]):
                known = _NOT_A_CUE.match(block[0])
                left_out["notes and styles" if known else "blocks without times"] += 1
            timing, block = None, []


def _plain(markup: str) -> str:
    text = _TAG.sub("", markup)
    with suppress(ValueError):  # a character's number with thousands of digits
        text = html.unescape(text)
    return " ".join(text.split())


def _milliseconds(parts: tuple[str, ...]) -> int:
    hours, minutes, seconds, fraction = map(int, parts)
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + fraction


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


FORMAT = Format("webvtt", recognises, read)
