"""A scorer's low-rank adapter: all that it adds to its public encoder, small enough to ship."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn

_SCALE = 2
_DOWN, _UP = "lora_A.default.", "lora_B.default."


def add_adapter(base: nn.Module, rank: int) -> None:
    """Of the encoder's own weights, only its biases and norms go on learning."""
    settings = LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules="all-linear")
    inject_adapter_in_model(settings, base)
    for weights in base.parameters():
        weights.requires_grad |= weights.ndim == 1


def adapter_weights(network: nn.Module) -> dict[str, Tensor]:
    return {
        name.replace("base_layer.", ""): weights.data.half()
        for name, weights in network.named_parameters()
        if weights.requires_grad
    }


@torch.no_grad()
def merge_adapter(network: nn.Module, adapter: dict[str, Tensor]) -> None:
    """Into a network that has none."""
    for name, weights in adapter.items():
        if _DOWN in name:
            change = adapter[name.replace(_DOWN, _UP)].double() @ weights.double()
            network.get_parameter(name.replace(_DOWN, "")).add_(_SCALE * change.float())
        elif _UP not in name:
            network.get_parameter(name).copy_(weights)
