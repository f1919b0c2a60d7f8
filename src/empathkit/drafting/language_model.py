"""Runs a language model over a context and the replies that branch from it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from empathkit.drafting.branches import positions
from empathkit.scoring.network import Floats, cores
from empathkit.scoring.runtime import open_session

BUILD_VERSION = 3  # raised when a model that was built before must be built again
NETWORK, WEIGHTS, VECTORS, TOKENIZER = "model.onnx", "model.data", "vectors.npy", "tokenizer.json"


# Reads on: from new tokens' vectors, and what each may see, to the logits of the last so many.
Read = Callable[[Floats, NDArray[np.bool_], int], Floats]


class LanguageModel(Protocol):
    tokenizer: Tokenizer
    end: int

    def vectors(self, tokens: list[int] | NDArray[np.int64]) -> Floats: ...

    def reader(self, room: int) -> Read:
        """It starts with nothing read, and keeps the keys and values of up to `room` tokens."""


class Reading:
    """What the model has read so far: a context, and a tree of tokens that follow it."""

    def __init__(self, model: LanguageModel, context: Floats, room: int) -> None:
        """`room` is the most tokens that will follow."""
        self.model, self.length, self._context = model, len(context), len(context)
        self._read = model.reader(len(context) + room)
        self.first_logits = self._read(context, np.tri(len(context), dtype=bool), 1)[0]

    def extend(self, tokens: list[int], after: list[tuple[int, ...]]) -> Floats:
        """Adds each token after the context and those at its places, and gives its logits."""
        seen = np.zeros((len(tokens), self.length + len(tokens)), bool)
        seen[:, : self._context] = True
        for at, places in enumerate(after):
            seen[at, [*places, self.length + at]] = True
        self.length += len(tokens)
        return self._read(self.model.vectors(tokens), seen, len(tokens))


class QuantisedModel:
    """In ONNX Runtime, on the CPU."""

    def __init__(self, folder: Path) -> None:
        self.session = open_session(folder / NETWORK, threads=cores())
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.end = int(self.session.get_modelmeta().custom_metadata_map["end"])
        self._vectors = np.load(folder / VECTORS, mmap_mode="r")

    def vectors(self, tokens: list[int] | NDArray[np.int64]) -> Floats:
        return self._vectors[tokens].astype(np.float32)

    def reader(self, room: int) -> Read:
        return _BoundReader(self.session, room)


class _BoundReader:
    def __init__(self, session: onnxruntime.InferenceSession, room: int) -> None:
        self._session, self._binding = session, session.io_binding()
        self._binding.bind_output("logits")  # so that it is the first output
        self._caches = []
        for cache in session.get_inputs():
            if "room" in cache.shape:
                shape = [room if size == "room" else size for size in cache.shape]
                value = onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float32))
                # One buffer in and out, so that a step copies nothing.
                self._binding.bind_ortvalue_input(cache.name, value)
                self._binding.bind_ortvalue_output(f"new_{cache.name}", value)
                self._caches.append(value)

    def __call__(self, vectors: Floats, seen: NDArray[np.bool_], logits: int) -> Floats:
        length = seen.shape[1]
        inputs = {
            "vectors": vectors[None],
            "positions": positions(seen)[None],
            "bias": np.where(seen, np.float32(0), np.float32(-1e9))[None, None],
            "last": np.array([length - 1], np.int32),
            "total": np.array(length, np.int32),
            "wanted": np.arange(len(vectors) - logits, len(vectors)),
        }
        for name, values in inputs.items():
            self._binding.bind_cpu_input(name, values)
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        return self._binding.get_outputs()[0].numpy()[0]
