"""Where a run trains: on one device, or under `accelerate launch` in a process for each."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from empathkit.errors import EmpathkitError
from empathkit.networks.hardware import (
    CHOSEN_FOR_TRAINING,
    check_torch,
    has_bfloat16,
    training_device,
)


@contextmanager
def training_on(device: str | None) -> Iterator[None]:
    """Inside it, `training_device` is this one, and the run's processes have met."""
    device = training_device() if device is None else device
    check_torch(device)
    kind, _, card = device.partition(":")
    if card:
        torch.cuda.set_device(int(card))
    before = CHOSEN_FOR_TRAINING.set(kind)
    try:
        accelerator = make_accelerator()
        if accelerator.device.type != kind or (card and accelerator.num_processes > 1):
            raise EmpathkitError(
                f"--device {device}: `accelerate launch` has placed the run elsewhere. With its "
                "--cpu give --device cpu; otherwise give --device cuda, and choose the cards with "
                "its --gpu_ids."
            )
        yield
        accelerator.end_training()
    finally:
        CHOSEN_FOR_TRAINING.reset(before)


def make_accelerator() -> Accelerator:
    device = training_device()
    return Accelerator(
        mixed_precision="bf16" if has_bfloat16(device) else "no",
        cpu=device == "cpu",
        # A stage, or one batch of it, may leave a part of its network unused.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def is_main_process() -> bool:
    return not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0
