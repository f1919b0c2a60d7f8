"""Cuts a long turn into windows, so that every word of it is read."""

from tokenizers import Encoding

WINDOW = 128  # tokens, with the two that open and close it
_BODY = WINDOW - 2
_OVERLAP = 16


def split_windows(text: str, encoding: Encoding) -> list[tuple[int, int]]:
    """Token ranges that cover the text, ending with a sentence where one is near."""
    count = len(encoding)
    if count <= _BODY:
        return [(0, count)]
    offsets = encoding.offsets

    def sentence_starts_at(token: int) -> bool:
        end, start = offsets[token - 1][1], offsets[token][0]
        return "\n" in text[end - 1 : start] or (start > end and text[end - 1] in ".!?…")

    windows = []
    start = 0
    while count - start > _BODY:
        limit = start + _BODY
        cut = next(filter(sentence_starts_at, range(limit, start + _BODY // 2, -1)), None)
        windows.append((start, cut or limit))
        # A cut inside a sentence could part "want to" from "die", so those windows overlap.
        start = cut or limit - _OVERLAP
    return [*windows, (start, count)]
