"""Both papers' figures: how they are kept as JSON, and shown as Markdown."""

import json
from math import isnan
from pathlib import Path
from typing import Any

from empathkit.errors import EmpathkitError
from empathkit.evaluation.resampling import Estimate

Record = dict[str, Any]


def save(path: Path, record: Record, **layout: Any) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(record, **layout) + "\n", encoding="utf-8")
    partial.replace(path)


def read_figures(path: Path, *keys: str, version: int | None = None) -> Record:
    try:
        record = json.loads(path.read_bytes())
        if record.get("format_version") == version and record.keys() >= set(keys):
            return record
    except ValueError, AttributeError:
        pass
    raise EmpathkitError(f"{path}: it is not a run's figures. Delete it.")


def shown(found: Estimate, form: str = ".2f") -> str:
    value = "undefined" if isnan(found.value) else f"{found.value:{form}}"
    return value if isnan(found.low) else f"{value} [{found.low:{form}}, {found.high:{form}}]"


def table(title: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = (f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])
    return f"## {title}\n\n{''.join(lines)}" if rows else ""
