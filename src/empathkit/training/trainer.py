"""The one trainer, for any network that maps a batch to its named losses.

Each step is seeded by its number, so a run that was stopped ends with the same weights as one
that was not. With several processes each takes the next step's batch, and their gradients are
averaged into one update. Steps still count batches, so a checkpoint suits any number of processes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import torch
from accelerate.utils import send_to_device
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn
from torch.utils.data import DataLoader

from empathkit.errors import EmpathkitError
from empathkit.networks.hardware import within_card_memory
from empathkit.training.processes import make_accelerator
from empathkit.training.recipe import Schedule

CHECKPOINT_FORMAT = "1"
# Called after each step with the steps done, the steps in all, and the step's losses.
OnStep = Callable[[int, int, dict[str, float]], None]


class Batches(Protocol):
    """The batch of each step: a dataclass of tensors."""

    def __len__(self) -> int: ...
    def __getitem__(self, step: int) -> Any: ...


@within_card_memory("Make the recipe's batches smaller")
def fit(
    network: nn.Module,
    batches: Batches,
    schedule: Schedule,
    *,
    pretrained: nn.Module,
    checkpoint: Path,
    run_id: str,
    max_steps: int | None = None,
    on_step: OnStep | None = None,
    loaders: int = 0,
) -> int:
    """Train, going on from the checkpoint if there is one, and return the steps done.

    `pretrained` is the part of the network that learns at the gentler rate. `run_id` stands for
    the recipe and the data, so that a checkpoint of another run is never taken up. `loaders` are
    processes that make batches ahead of their steps.
    """
    accelerator = make_accelerator()
    processes = accelerator.num_processes
    network.to(accelerator.device).train()
    optimizer = _optimizer(network, pretrained, schedule)
    rates = [group["lr"] for group in optimizer.param_groups]
    done = _resume(checkpoint, run_id, network, optimizer) if checkpoint.exists() else 0
    last = min(len(batches), max_steps or len(batches))
    warmup = max(1.0, schedule.warmup * len(batches))
    together = accelerator.prepare_model(network) if processes > 1 else network
    steps = range(done, last, processes)
    # At the end there may be too few batches. A process without one repeats the last, unheard.
    owned = [min(step + accelerator.process_index, last - 1) for step in steps]
    coming = on_device(batches, owned, accelerator.device, loaders)
    for step, own in zip(steps, owned, strict=True):
        done = min(step + processes, last)
        share = (step + accelerator.process_index < done) * processes / (done - step)
        torch.manual_seed(schedule.seed * 1_000_003 + own)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / warmup, 1.0) * (1 - step / len(batches))
        batch = next(coming)
        with accelerator.autocast():
            losses = together(batch)
        accelerator.backward(share * sum(losses.values()))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        is_due = done % schedule.checkpoint_steps < done - step or done == last
        if is_due and accelerator.is_main_process:
            _save(checkpoint, run_id, done, network, optimizer)
        if on_step:
            on_step(done, last, {name: loss.item() for name, loss in losses.items()})
    if processes > 1:
        accelerator.unwrap_model(together, keep_fp32_wrapper=False)  # takes autocast off `forward`
        accelerator.wait_for_everyone()
    network.cpu().eval()
    return done


def on_device(
    batches: Any, steps: Sequence[int], device: torch.device, loaders: int
) -> Iterator[Any]:
    # With its own generator, it draws nothing from the one that the steps seed.
    for batch in DataLoader(
        batches, batch_size=None, sampler=steps, num_workers=loaders, generator=torch.Generator()
    ):
        yield replace(batch, **send_to_device(vars(batch), device))


def _optimizer(network: nn.Module, pretrained: nn.Module, schedule: Schedule) -> torch.optim.AdamW:
    gentle = set(pretrained.parameters())
    learning = [weights for weights in network.parameters() if weights.requires_grad]
    groups = [
        {
            "params": [each for each in learning if each in gentle],
            "lr": schedule.base_learning_rate,
        },
        {"params": [each for each in learning if each not in gentle], "lr": schedule.learning_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _save(
    path: Path, run_id: str, step: int, network: nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    tensors = {
        f"network/{name}": weights.data
        for name, weights in network.named_parameters()
        if weights.requires_grad
    }
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{number}/{name}": value for name, value in state.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"format": CHECKPOINT_FORMAT, "run": run_id, "step": str(step)})
    partial.replace(path)


def _resume(path: Path, run_id: str, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    with safe_open(path, "pt") as file:
        about = file.metadata()
    if (about["format"], about["run"]) != (CHECKPOINT_FORMAT, run_id):
        raise EmpathkitError(
            f"{path} belongs to a run with another recipe or other data. "
            "Choose another folder, or delete that file to start again."
        )
    saved = optimizer.state_dict()
    for key, value in load_file(path).items():
        owner, *names = key.split("/")
        if owner == "network":
            network.get_parameter(names[0]).data.copy_(value)
        else:
            saved["state"].setdefault(int(names[0]), {})[names[1]] = value
    optimizer.load_state_dict(saved)
    return int(about["step"])
