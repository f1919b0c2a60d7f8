"""Paths as users type them."""

import os
from pathlib import Path


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on `~$book.xlsx`)
