"""Text whose characters keep a tag through masking, so that what was marked stays marked."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple


class Tagged(NamedTuple):
    text: str
    tags: bytes  # a set of bits for each character

    @classmethod
    def plain(cls, text: str) -> Tagged:
        return cls(text, bytes(len(text)))

    @classmethod
    def of_lines(cls, lines: Iterable[Tagged]) -> Tagged:
        texts, tags = zip(*lines, strict=True)
        return cls("\n".join(texts), b"\0".join(tags))

    def lines(self) -> Iterator[Tagged]:
        """Without the line breaks, whose tags are lost."""
        start = 0
        for line in self.text.split("\n"):
            yield Tagged(line, self.tags[start : start + len(line)])
            start += len(line) + 1

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> Tagged:
        """Replaces ranges, given in order. A replacement takes every tag of what it replaces."""
        texts, tags, copied = [], [], 0
        for start, end, new in edits:
            inherited = bytes([reduce(or_, self.tags[start:end], 0)])
            texts += [self.text[copied:start], new]
            tags += [self.tags[copied:start], inherited * len(new)]
            copied = end
        return Tagged("".join([*texts, self.text[copied:]]), b"".join([*tags, self.tags[copied:]]))

    def masked(
        self,
        pattern: re.Pattern[str],
        mask: str | Callable[[re.Match[str]], str | None],
        group: int = 0,
    ) -> Tagged:
        """Replaces that group of each match, unless `mask` gives None for it."""
        return self.edited(
            (*found.span(group), new)
            for found in pattern.finditer(self.text)
            if (new := mask if isinstance(mask, str) else mask(found)) is not None
        )
