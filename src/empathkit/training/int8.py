"""Turns the products of an encoder's graph into int8 ones, and back into float for a GPU.

Each input is rounded on a fixed scale, so the windows of a batch cannot move one another. ONNX
Runtime's own static quantiser rounds the results too, which is slower and less exact.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, numpy_helper
from onnx.helper import make_node, make_opsetid

BUILD_VERSION = 2  # raised when a float encoder that was built before must be built again
# On either side of zero. With eight bits, AVX2 processors saturate where VNNI ones do not.
WEIGHT_STEPS = 64
_PRODUCT, _DOMAIN = "MatMulIntegerToFloat", "com.microsoft"
_Weights = dict[str, NDArray[Any]]


def stored_weights(model: onnx.ModelProto) -> _Weights:
    """Its constants, with each quantised one in float as well, under the name that it had."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for name in [name.removesuffix("_quantized") for name in stored if "_quantized" in name]:
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored.get(f"{name}_zero_point", 0)
        stored[name] = steps * stored[f"{name}_scale"]
    return stored


def in_steps(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The weights rounded, and each column's step."""
    steps = np.abs(weights).max(axis=0).clip(1e-12) / WEIGHT_STEPS
    return np.rint(weights / steps).astype(np.int8), steps


def quantise_products(model: onnx.ModelProto, ranges: Mapping[str, tuple[float, float]]) -> None:
    """`ranges` holds, by the name of a layer's weights, the least and most that it is given."""
    stored = stored_weights(model)
    readers = {name: node for node in model.graph.node for name in node.input}

    def rewritten(node: NodeProto) -> Iterator[NodeProto]:
        if node.op_type != "MatMul" or node.input[1] not in ranges:
            yield node
            return
        given, weights = node.input
        low, high = ranges[weights]
        step, zero, rounded = (f"{given}_{part}" for part in ("step", "zero", "rounded"))
        stored[step] = np.array((high - low) / 255, np.float32)
        stored[zero] = np.array(round(-low * 255 / (high - low)), np.uint8)
        stored[f"{weights}_quantized"], stored[f"{weights}_scale"] = in_steps(stored[weights])
        addition = readers[node.output[0]]
        factors = [rounded, f"{weights}_quantized", step, f"{weights}_scale", zero, ""]
        yield make_node("QuantizeLinear", [given, step, zero], [rounded])
        yield make_node(_PRODUCT, [*factors, addition.input[1]], addition.output, domain=_DOMAIN)

    _rebuild(model, [new for node in model.graph.node for new in rewritten(node)], stored)
    model.opset_import.append(make_opsetid(_DOMAIN, 1))


def build_float_encoder(source: Path, target: Path) -> None:
    """CUDA has no kernel for the int8 product. Tracing the network again would need PyTorch."""

    def rewritten(node: NodeProto) -> Iterator[NodeProto]:
        if node.op_type != _PRODUCT:
            yield node
            return
        rounded, weights, *_, bias = node.input
        factors = [rounded.removesuffix("_rounded"), weights.removesuffix("_quantized")]
        product = f"{node.output[0]}_product"
        yield make_node("MatMul", factors, [product])
        yield make_node("Add", [product, bias], node.output)

    model = onnx.load(source)
    nodes = [new for node in model.graph.node for new in rewritten(node)]
    _rebuild(model, nodes, stored_weights(model))
    onnx.save(model, target)


def _rebuild(model: onnx.ModelProto, nodes: list[NodeProto], stored: _Weights) -> None:
    """Keeps the first node that makes each value, and only what the outputs need."""
    graph = model.graph
    makers: dict[str, NodeProto] = {}
    for node in nodes:
        makers.setdefault(node.output[0], node)
    needed, kept = {each.name for each in graph.output}, []
    for node in reversed(makers.values()):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    constants = [numpy_helper.from_array(v, name) for name, v in stored.items() if name in needed]
    graph.CopyFrom(
        onnx.helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, constants)
    )
