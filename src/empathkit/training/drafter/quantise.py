"""Builds the language model that `reply` runs: adapter merged, weights quantised, as ONNX.

The graph is laid out by hand from ONNX Runtime's fused operators. A traced one has none of them,
and would need PyTorch on the user's machine.

A few of this model's features are so large that, rounded on one scale, they would drown the rest.
So each layer's inputs and weights are turned by the same rotation, which spreads those features
out and leaves the product as it was (QuaRot, Ashkboos et al. 2024). Scales by block would do too,
but ONNX Runtime multiplies with them at under half the speed.
"""

import json
import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 in which the weights are stored)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper
from onnx.external_data_helper import set_external_data
from safetensors import safe_open

from empathkit.drafting.language_model import NETWORK, TOKENIZER, VECTORS, WEIGHTS
from empathkit.errors import EmpathkitError
from empathkit.training.int8 import in_steps

_MIXED = 128  # features that are rotated together
_POSITIONS = 4096
_MICROSOFT = "com.microsoft"


def check_architecture(source: Path) -> dict[str, Any]:
    """The model's config, if it is of the one kind that can be built."""
    try:
        config = json.loads((source / "config.json").read_bytes())
    except OSError, ValueError:
        config = {}
    extras = ("rope_scaling", "attention_bias", "mlp_bias")
    rope = config.get("rope_parameters") or {}
    is_plain = not any(map(config.get, extras)) and rope.get("rope_type", "default") == "default"
    if config.get("model_type") != "llama" or not is_plain:
        raise EmpathkitError(
            f"{source}: a drafter needs a plain Llama model in one safetensors file, such as any "
            "size of SmolLM2."
        )
    return config | rope


def build_language_model(source: Path, adapter: Path, scale: float, folder: Path) -> None:
    config = check_architecture(source)
    with safe_open(adapter, "np") as lora, (folder / WEIGHTS).open("wb") as data:

        def weights(name: str) -> NDArray[np.float32]:
            # What has been read of an open file stays in memory, so it is opened for each tensor.
            with safe_open(source / "model.safetensors", "np") as base:
                values = base.get_tensor(f"{name}.weight").astype(np.float32)
            if name.endswith("_proj"):
                down, up = (lora.get_tensor(f"{name}.lora_{part}.weight") for part in "AB")
                values += scale * up.astype(np.float32) @ down.astype(np.float32)
            return values

        onnx.save(_Llama(config, weights, data).model(), folder / NETWORK)
        np.save(folder / VECTORS, weights("model.embed_tokens").astype(np.float16))
    (folder / TOKENIZER).write_bytes((source / TOKENIZER).read_bytes())


class _Llama:
    """Token vectors in, and the logits of chosen tokens out, with keys and values kept in place."""

    def __init__(self, config: dict[str, Any], weights: Any, data: Any) -> None:
        self.config, self.weights, self.data = config, weights, data
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]

    def model(self) -> onnx.ModelProto:
        config, layers = self.config, range(self.config["num_hidden_layers"])
        rates = config["rope_theta"] ** (-np.arange(0, self.head, 2) / self.head)
        angles = np.outer(np.arange(_POSITIONS), rates)
        turns = [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
        hidden = "vectors"
        for layer in layers:
            hidden = self.node("Add", hidden, self.attention(hidden, layer, turns))
            hidden = self.node("Add", hidden, self.feed_forward(hidden, layer))
        chosen = self.norm(self.node("Gather", hidden, "wanted", axis=1), "model.norm")
        head = "model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head"
        self.nodes.append(helper.make_node("Identity", [self.linear(chosen, head)], ["logits"]))

        value, real = helper.make_tensor_value_info, TensorProto.FLOAT
        cache = [1, config["num_key_value_heads"], "room", self.head]
        caches = [f"{kind}{layer}" for layer in layers for kind in ("keys", "values")]
        inputs = [
            value("vectors", real, [1, "new", config["hidden_size"]]),
            value("positions", TensorProto.INT64, [1, "new"]),
            value("bias", real, [1, 1, "new", "total"]),
            value("last", TensorProto.INT32, [1]),
            value("total", TensorProto.INT32, []),
            value("wanted", TensorProto.INT64, ["wanted"]),
            *(value(name, real, cache) for name in caches),
        ]
        outputs = [value(name, real, None) for name in ("logits", *(f"new_{c}" for c in caches))]
        graph = helper.make_graph(self.nodes, "llama", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        helper.set_model_props(model, {"end": str(config["eos_token_id"])})
        return model

    def attention(self, hidden: str, layer: int, turns: list[str]) -> str:
        name, cache = f"model.layers.{layer}", [f"keys{layer}", f"values{layer}"]
        normed = self.norm(hidden, f"{name}.input_layernorm")
        joined = self.linear(normed, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self.nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [joined, "", "", *cache, "last", "total", *turns, "positions", "bias"],
                [f"heard{layer}", *(f"new_{each}" for each in cache)],
                domain=_MICROSOFT,
                num_heads=self.config["num_attention_heads"],
                kv_num_heads=self.config["num_key_value_heads"],
                do_rotary=1,
            )
        )
        return self.linear(f"heard{layer}", f"{name}.self_attn.o_proj")

    def feed_forward(self, hidden: str, layer: int) -> str:
        name = f"model.layers.{layer}"
        normed = self.norm(hidden, f"{name}.post_attention_layernorm")
        gate, up = (self.linear(normed, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        silu = self.node("QuickGelu", gate, domain=_MICROSOFT, alpha=1.0)
        return self.linear(self.node("Mul", silu, up), f"{name}.mlp.down_proj")

    def norm(self, hidden: str, name: str) -> str:
        gain, epsilon = self.constant(self.weights(name)), self.config["rms_norm_eps"]
        return self.node("SimplifiedLayerNormalization", hidden, gain, epsilon=epsilon)

    def linear(self, hidden: str, *names: str) -> str:
        matrix = np.concatenate([self.weights(name) for name in names])
        rotation = _hadamard(math.gcd(matrix.shape[1], _MIXED))
        turned = (matrix.reshape(-1, len(rotation)) @ rotation).reshape(matrix.shape)
        whole, scales = in_steps(turned.T)
        weights, steps = self.constant(whole), self.constant(scales)

        blocks = self.node("Reshape", hidden, self.small([-1, len(rotation)]))
        blocks = self.node("MatMul", blocks, self.small(rotation))
        inputs = self.node("Reshape", blocks, self.small([1, -1, matrix.shape[1]]))
        # Each token has its own scale, so that no branch moves another.
        peaks = self.node("ReduceMax", self.node("Abs", inputs), self.small([-1]))
        step, zero = self.small(np.float32(1 / 127)), self.small(np.uint8(128))
        rounded = self.node("QuantizeLinear", self.node("Div", inputs, peaks), step, zero)
        factors = rounded, weights, step, steps, zero
        product = self.node("MatMulIntegerToFloat", *factors, domain=_MICROSOFT)
        return self.node("Mul", product, peaks)

    def small(self, values: Any) -> str:
        """A constant that stays in the graph's own file, where a shape has to be."""
        return self.node("Constant", value=onnx.numpy_helper.from_array(np.asarray(values)))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: NDArray[Any]) -> str:
        """Written out at once, so that the whole model is never in memory."""
        tensor = onnx.numpy_helper.from_array(values, f"constant{len(self.constants)}")
        set_external_data(tensor, WEIGHTS, self.data.tell(), len(tensor.raw_data))
        self.data.write(tensor.raw_data)
        tensor.ClearField("raw_data")
        self.constants.append(TensorProto.FromString(tensor.SerializeToString()))
        return tensor.name


def _hadamard(size: int) -> NDArray[np.float32]:
    """The rotation that gives each feature an equal share of every other."""
    at = np.arange(size)
    return ((-1.0) ** np.bitwise_count(at[:, None] & at) / size**0.5).astype(np.float32)
