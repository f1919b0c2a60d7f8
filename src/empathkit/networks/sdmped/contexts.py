"""A language model's reading of contexts, which need be done only once if the model is frozen."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import DynamicCache

_KEPT_IN: ContextVar[Path | None] = ContextVar("contexts", default=None)


@contextmanager
def contexts_kept_in(folder: Path) -> Iterator[None]:
    """For runs that take the same batches through one public model, with no adapter."""
    folder.mkdir(parents=True, exist_ok=True)
    with _KEPT_IN.set(folder):
        yield


def read_contexts(language_model: Any, tokens: Tensor) -> Any:
    """The cache of their keys and values."""
    folder = _KEPT_IN.get()
    if folder is None or any(each.requires_grad for each in language_model.parameters()):
        return language_model.base_model(tokens, use_cache=True).cache
    read = language_model.name_or_path, language_model.dtype, tokens.tolist()
    path = folder / f"{hashlib.sha256(repr(read).encode()).hexdigest()}.safetensors"
    if path.exists():
        layers = load_file(path, device=str(tokens.device))["layers"]
        return DynamicCache(map(tuple, layers), language_model.config)
    cache = language_model.base_model(tokens, use_cache=True).cache
    layers = torch.stack([torch.stack([each.keys, each.values]) for each in cache.layers])
    save_file({"layers": layers}, partial := path.with_suffix(".partial"))
    partial.replace(path)
    return cache
