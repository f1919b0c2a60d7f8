"""Which devices PyTorch has, and what they compute fastest."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

from empathkit.errors import EmpathkitError
from empathkit.scoring.network import usable_cores
from empathkit.scoring.runtime import card_of, has_cuda

CHOSEN_FOR_TRAINING: ContextVar[str | None] = ContextVar("device", default=None)


def check_torch(device: str) -> None:
    card, cards = card_of(device), torch.cuda.device_count()
    if card is None or (card < cards and torch.cuda.is_available()):
        return
    cure = (
        f"Its cards are numbered from 0 to {cards - 1}."
        if torch.cuda.is_available()
        else "It needs an NVIDIA card, its driver, and a CUDA build of PyTorch (see pytorch.org). "
        "Otherwise use --device cpu."
    )
    raise EmpathkitError(f"--device {device}: PyTorch sees no such card. {cure}")


@contextmanager
def within_card_memory(cure: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise EmpathkitError(f"The GPU's memory is full. {cure}, or use --device cpu.") from error


def has_bfloat16(device: str) -> bool:
    """Where the hardware has it, it is about three times as fast as float; emulated, slower."""
    if device == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    with torch.cuda.device(device):
        return torch.cuda.is_bf16_supported(including_emulation=False)


def fastest_type(device: str) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def batch_loaders() -> int:
    """Processes that make batches ahead. A card would wait for them; a CPU has no core to spare."""
    return 0 if training_device() == "cpu" else min(usable_cores() // 2, 4)


def training_device() -> str:
    """`cpu`, or `cuda` for this process's current card. Unless one was chosen, a card if any."""
    return CHOSEN_FOR_TRAINING.get() or ("cuda" if torch.cuda.is_available() else "cpu")


def scoring_device() -> str:
    """Where a run tries what it has exported: on its card, if ONNX Runtime can use one."""
    return training_device() if has_cuda() else "cpu"
