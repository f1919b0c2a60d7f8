"""Rewrites a scorer's int8 encoder, which reads one window, as a float one that reads a batch.

CUDA has no kernels for dynamic int8. Tracing the network again would need PyTorch.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, numpy_helper
from onnx.helper import make_graph, make_model, make_node, make_tensor_value_info

BUILD_VERSION = 1  # raised when an encoder that was built before must be built again
_Weights = dict[str, NDArray[Any]]

_CONSTANTS: _Weights = {
    "zero": np.array(0, np.int64),
    "one": np.array(1, np.float32),
    "far": np.array(1e4, np.float32),
    "axis_1": np.array([1], np.int64),
    "axis_2": np.array([2], np.int64),
    "axes_1_2": np.array([1, 2], np.int64),
}
# `mask` is 1 at a token and 0 at padding. A bias is 0 at a token, and far below it at padding.
_MASKS = [
    make_node("Sub", ["mask", "one"], ["lack"]),
    make_node("Mul", ["lack", "far"], ["padding_bias"]),
    make_node("Unsqueeze", ["padding_bias", "axes_1_2"], ["attention_bias"]),
    make_node("Unsqueeze", ["padding_bias", "axis_2"], ["peak_bias"]),
    make_node("Unsqueeze", ["mask", "axis_2"], ["token_mask"]),
    make_node("ReduceSum", ["token_mask", "axis_1"], ["lengths"]),
    make_node("Div", ["token_mask", "lengths"], ["shares"]),
]


def stored_weights(model: onnx.ModelProto) -> _Weights:
    """Its constants, with each quantised one in float as well, under the name that it had."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for name in [name.removesuffix("_quantized") for name in stored if "_quantized" in name]:
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored[f"{name}_zero_point"]
        stored[name] = steps * stored[f"{name}_scale"]
    return stored


def build_float_encoder(source: Path, target: Path) -> None:
    model = onnx.load(source)
    weights = stored_weights(model) | _CONSTANTS
    makers: dict[str, NodeProto] = {}
    for node in (*_MASKS, *(new for old in model.graph.node for new in _rewritten(old, weights))):
        makers.setdefault(node.output[0], node)  # a float product comes before the int8 one

    outputs = [each.name for each in model.graph.output]
    needed, nodes = set(outputs), []
    for name, node in reversed(makers.items()):
        if name in needed:
            needed.update(node.input)
            nodes.append(node)
    graph = make_graph(
        nodes[::-1],
        "encoder",
        [
            make_tensor_value_info("tokens", TensorProto.INT64, ["windows", "length"]),
            make_tensor_value_info("mask", TensorProto.FLOAT, ["windows", "length"]),
        ],
        [make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(each, name) for name, each in weights.items() if name in needed],
    )
    rewritten = make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    target.write_bytes(rewritten.SerializeToString())


def _rewritten(node: NodeProto, weights: _Weights) -> Iterator[NodeProto]:
    """What stands for the node in a batch. New constants are added to `weights`."""
    first, result = node.input[0], node.output[0]
    masked = f"{result}_masked"
    match node.op_type:
        case "MatMulInteger":
            factors = [name.removesuffix("_quantized") for name in node.input[:2]]
            yield make_node("MatMul", factors, [result.removesuffix("_output_quantized")])
        case "Reshape":  # the heads are split or joined; a size of 0 keeps the batch's
            weights[f"{result}_shape"] = np.array([0, *weights[node.input[1]][1:]], np.int64)
            yield make_node("Reshape", [first, f"{result}_shape"], [result])
        case "Gather" if "token_type" in first:  # every token is of the first type
            yield make_node("Gather", [first, "zero"], [result])
        case "Gather" if first not in weights:  # it took the one window out of its batch
            yield make_node("Identity", [first], [result])
        case "Softmax":
            yield make_node("Add", [first, "attention_bias"], [masked])
            yield make_node("Softmax", [masked], [result], axis=-1)
        case "ReduceMean":
            yield make_node("Mul", [first, "shares"], [masked])
            yield make_node("ReduceSum", [masked, "axis_1"], [result], keepdims=0)
        case "ReduceMax":
            yield make_node("Add", [first, "peak_bias"], [masked])
            yield make_node("ReduceMax", [masked, "axis_1"], [result], keepdims=0)
        case _:
            yield node
