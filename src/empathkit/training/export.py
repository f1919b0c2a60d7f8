"""Between PyTorch and a model folder's ONNX graphs, in both directions."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from empathkit.networks.fast import MEMORY, FastScorer
from empathkit.scoring.context import HISTORY
from empathkit.scoring.model import CONFIG, ENCODER, HEADS, TOKENIZER
from empathkit.scoring.windows import WINDOW
from empathkit.training.int8 import quantise_products, stored_weights
from empathkit.training.processes import is_main_process
from empathkit.training.smoothing import DAMPING, damped_parts, input_ranges, smoothed

_TRANSPOSED = "_Transposed"  # as the quantiser names the weights that it transposes


def export(network: FastScorer, tokenizer: Tokenizer, folder: Path) -> None:
    export_encoder(network, tokenizer, folder)
    export_heads(network, folder)


def export_heads(network: FastScorer, folder: Path) -> None:
    rows = {0: torch.export.Dim("rows")}
    inputs = {
        "vector": (torch.zeros(2, network.encoder.width), rows),
        "addressee": (torch.zeros(2, MEMORY), rows),
        "history": (torch.zeros(2, HISTORY, MEMORY), rows),
        "roles": (torch.zeros(2, HISTORY, dtype=torch.int64), rows),
    }
    with quietly():
        heads = trace(network.heads, inputs, ["ratings", "levels", "emotions", "fine", "risk"])
    onnx.save(heads, folder / HEADS)


def export_encoder(network: FastScorer, tokenizer: Tokenizer, folder: Path) -> None:
    """The base encoder in int8, and the small layers on top of it in float."""
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    encoder = smoothed(network.encoder, tokenizer)
    ranges = {name + _TRANSPOSED: each for name, each in input_ranges(encoder, tokenizer).items()}
    shape = {0: torch.export.Dim("windows"), 1: torch.export.Dim("length", max=WINDOW)}
    inputs = {"tokens": (torch.ones(2, 9).long(), shape), "mask": (torch.ones(2, 9), shape)}
    with quietly():
        traced = trace(encoder.float(), inputs, ["vector", "memory", "evidence"])
        words = [n.name for n in traced.graph.node if "word_embeddings" in "".join(n.input)]
        quantize_dynamic(
            traced,
            folder / ENCODER,
            op_types_to_quantize=["Gather"],
            nodes_to_quantize=words,
            reduce_range=True,
        )
    model = onnx.load(folder / ENCODER)
    quantise_products(model, ranges)
    onnx.save(model, folder / ENCODER)


def trace(
    module: nn.Module, inputs: dict[str, tuple[Tensor, dict[int, Any]]], outputs: list[str]
) -> onnx.ModelProto:
    shapes = tuple(shape for _, shape in inputs.values())
    program = torch.onnx.export(
        module.eval(),
        tuple(example for example, _ in inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=shapes if any(shapes) else None,
        opset_version=20,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The tracer's notes hold this machine's paths, and its shapes confuse the quantiser.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")

    # Transposed weights lose their names, which `load_exported` goes by.
    transposed = {
        weights.T.numpy().tobytes(): name + _TRANSPOSED
        for name, weights in module.state_dict().items()
        if weights.ndim == 2
    }
    names = {}
    for tensor in graph.initializer:
        if name := transposed.get(numpy_helper.to_array(tensor).tobytes()):
            names[tensor.name] = name
            tensor.name = name
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    return model


def load_exported(network: FastScorer, folder: Path) -> None:
    """Give a network an exported model's weights, so that no float copy has to be shipped."""
    for module, file in ((network.heads, HEADS), (network.encoder, ENCODER)):
        stored = stored_weights(onnx.load(folder / file))
        for name, weights in module.named_parameters():
            values = stored[name] if name in stored else stored[name + _TRANSPOSED].T
            weights.data.copy_(torch.tensor(values).view_as(weights))
    for name, _, layers in damped_parts(network.encoder):
        for layer in layers:
            layer.weight.data *= torch.tensor(stored.get(f"{name}.{DAMPING}", 1.0))


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A place to write a model's files, which then take their places in its folder."""
    with TemporaryDirectory(dir=folder) as temporary:
        yield Path(temporary)
        if not is_main_process():  # the others hold the same weights
            return
        # The config goes last: until then, its checksums refuse a folder that is half new.
        for file in sorted(Path(temporary).iterdir(), key=lambda file: file.name == CONFIG):
            file.replace(folder / file.name)


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantiser print advice that a user can do nothing about."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
