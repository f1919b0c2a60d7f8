"""Readies an encoder for int8, which rounds all of a layer's inputs on one scale.

A few channels are tens of times as large as the rest, whose values they would round away. So those
are damped before the product, and their weights raised to match (SmoothQuant, Xiao et al. 2023).
Each bias then makes up for the mean error of its rounded weights.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from empathkit.networks.fast import WindowEncoder
from empathkit.scoring.windows import WINDOW
from empathkit.training.int8 import WEIGHT_STEPS

DAMPING = "damping"
_HEADROOM = 1.05  # to cut a large channel short costs far more than a slightly coarser step
_ORDINARY = 0.9  # the share of channels that are left as they are
# The large channels are the same in any text, so a little of it finds them.
_SAMPLE = (
    "I lost my job today, and I don't know what to do. Has anyone been there?",
    "Oh no! That must hurt.\nHow are you holding up?",
    "The report says that 3,000 people (mostly farmers) had to leave their homes - it's awful...",
    "haha thanks, you're the best :)",
    "Ask the office for the form first, then email your teacher so that she knows it is coming",
    "honestly i'm so tired of trying and nobody even notices when i stop showing up",
    "What did you think of the article? I felt bad for the animals and angry at the company.",
    "ok",
)


def damped_parts(encoder: WindowEncoder) -> Iterator[tuple[str, nn.Module, list[nn.Linear]]]:
    """Each part whose input is damped, with its name and the layers that read that input."""
    for name, part in encoder.named_modules():
        is_last = name.endswith("output.dense") and "attention" not in name
        if is_last or name.endswith(("attention.self", "intermediate")):
            yield name, part, [each for each in part.modules() if isinstance(each, nn.Linear)]


@torch.no_grad()
def smoothed(original: WindowEncoder, tokenizer: Tokenizer) -> WindowEncoder:
    # In float64, so that every machine builds the same weights from an adapter.
    encoder = deepcopy(original).double().eval()
    seen = _inputs(encoder, tokenizer, (part for _, part, _ in damped_parts(encoder)))
    for _, part, layers in damped_parts(encoder):
        peaks = seen[part].abs().amax(dim=0)
        damping = (peaks / peaks.quantile(_ORDINARY)).clamp(min=1).rsqrt()
        for layer in layers:
            raised = layer.weight / damping
            step = raised.abs().amax(dim=1, keepdim=True) / WEIGHT_STEPS
            layer.weight.copy_((raised / step).round() * step)
            layer.bias.add_((raised - layer.weight) @ (seen[part].mean(dim=0) * damping))
        part.register_buffer(DAMPING, damping)
        part.register_forward_pre_hook(_damp)
    return encoder


@torch.no_grad()
def input_ranges(encoder: WindowEncoder, tokenizer: Tokenizer) -> dict[str, tuple[float, float]]:
    """The least and most that each of the base's layers is given, by the name of its weights."""
    layers = {
        f"{name}.weight": layer
        for name, layer in encoder.named_modules()
        if name.startswith("base.encoder") and isinstance(layer, nn.Linear)
    }
    seen = _inputs(encoder, tokenizer, layers.values())
    return {
        name: (min(seen[layer].min().item(), 0) * _HEADROOM, seen[layer].max().item() * _HEADROOM)
        for name, layer in layers.items()
    }


def _damp(part: nn.Module, given: tuple[Any, ...]) -> tuple[Any, ...]:
    return given[0] * getattr(part, DAMPING), *given[1:]


def _inputs(
    encoder: WindowEncoder, tokenizer: Tokenizer, parts: Iterable[nn.Module]
) -> dict[nn.Module, Tensor]:
    seen = defaultdict(list)
    hooks = [
        part.register_forward_pre_hook(lambda part, given: seen[part].append(given[0][0]))
        for part in parts
    ]
    for text in _SAMPLE:
        tokens = torch.tensor([tokenizer.encode(text).ids[:WINDOW]])
        encoder(tokens, torch.ones_like(tokens, dtype=torch.float64))
    for hook in hooks:
        hook.remove()
    return {part: torch.cat(inputs) for part, inputs in seen.items()}
