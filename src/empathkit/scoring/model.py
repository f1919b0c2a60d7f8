"""A model folder: what it holds, and how it is checked."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from empathkit.errors import EmpathkitError
from empathkit.scoring.measures import EMOTIONS, KINDS

FORMAT_VERSION = 1
BUNDLED = {"fast": Path(__file__).parent / "models" / "fast"}
CONFIG = "config.json"
ENCODER, HEADS, TOKENIZER = "encoder.onnx", "heads.onnx", "tokenizer.json"
ARTICLE, CONVERSATION, INPUTS = "article.onnx", "conversation.onnx", "inputs.json"
ADAPTER = "adapter.safetensors"
# By network. An adapter is built into a scorer before it is used.
FILES = {
    "scorer": (ENCODER, HEADS, TOKENIZER),
    "adapter": (ADAPTER,),
    "hawk": (ARTICLE, CONVERSATION, TOKENIZER, INPUTS),
}


@dataclass(frozen=True)
class Thresholds:
    """Where probabilities become decisions. Training sets them on its tuning data."""

    # Per kind: that it is there, and that it is strong.
    levels: dict[str, list[float]] = field(default_factory=lambda: {k: [0.5, 0.5] for k in KINDS})
    evidence: dict[str, float] = field(default_factory=lambda: dict.fromkeys(KINDS, 0.4))
    emotion_bias: dict[str, float] = field(default_factory=lambda: dict.fromkeys(EMOTIONS, 0.0))
    # That danger is stated, and that the turn reads like a crisis. Either flags it.
    risk: list[float] = field(default_factory=lambda: [0.5, 0.5])


@dataclass(frozen=True)
class ModelConfig:
    name: str
    measures: list[str]  # those it has learned; the rest are left empty
    thresholds: Thresholds
    base: dict[str, Any]  # the encoder's architecture or, for an adapter, its public name
    sha256: dict[str, str]
    network: str = "scorer"
    built_from: str | None = None  # an adapter's hash, which is the same on every machine

    @property
    def digest(self) -> str:
        """Of everything that decides a score."""
        content = json.dumps([self.sha256, asdict(self.thresholds)], sort_keys=True)
        return self.built_from or hashlib.sha256(content.encode()).hexdigest()[:8]

    @property
    def label(self) -> str:
        return f"{self.name}@{self.digest}"

    def save(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / CONFIG).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def digests(folder: Path, names: Iterable[str] = FILES["scorer"]) -> dict[str, str]:
    found = {}
    for name in names:
        with (folder / name).open("rb") as file:
            found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def digest_of(*values: object) -> str:
    """Names a run or a build by all that it is made from, alike in every version of Python."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


def find_model(model: str | Path) -> Path:
    folder = BUNDLED.get(model, Path(model)) if isinstance(model, str) else model
    if not folder.is_dir():
        raise EmpathkitError(
            f"{model}: no such model. Name {' or '.join(BUNDLED)}, "
            "or a folder made by `empathkit train`."
        )
    return folder


def read_config(folder: Path) -> ModelConfig:
    """The folder's config, once its files have been checked against it."""
    with opening_config(folder, FORMAT_VERSION) as content:
        given = content["thresholds"]
        content["thresholds"] = Thresholds(
            {kind: [float(given["levels"][kind][at]) for at in (0, 1)] for kind in KINDS},
            {kind: float(given["evidence"][kind]) for kind in KINDS},
            {name: float(given["emotion_bias"][name]) for name in EMOTIONS},
            [float(given["risk"][at]) for at in (0, 1)],
        )
        config = ModelConfig(**content)
        check_digests(folder, FILES[config.network], config.sha256)
    return config


@contextmanager
def opening_config(folder: Path, readable: int) -> Iterator[dict[str, Any]]:
    """The config of any model folder. Whatever is found amiss with it inside is named as damage."""
    try:
        content = json.loads((folder / CONFIG).read_bytes())
        if (version := content.pop("format_version")) != readable:
            raise EmpathkitError(
                f"{folder}: the model has format version {version}, and this empathkit reads "
                f"version {readable}. Upgrade empathkit."
            )
        yield content
    except OSError as error:
        raise _damaged(folder, f"{Path(error.filename).name}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(folder, f"{CONFIG} is not an empathkit model's of this kind") from error


def check_digests(folder: Path, names: Iterable[str], expected: dict[str, str]) -> None:
    for name, found in digests(folder, names).items():
        if found != expected[name]:
            raise _damaged(folder, f"{name} does not match its checksum")


def _damaged(folder: Path, what: str) -> EmpathkitError:
    return EmpathkitError(f"{folder}: the model folder is damaged: {what}. Copy or train it again.")
