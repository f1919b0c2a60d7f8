"""Trains a scorer too large to ship, and has it label the pools that smaller ones learn from."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from empathkit.networks.hardware import batch_loaders, within_card_memory
from empathkit.scoring.evidence import clause_starts
from empathkit.training.batches import ScorerBatches, Share
from empathkit.training.examples import GUESSED, Example
from empathkit.training.processes import is_main_process, make_accelerator
from empathkit.training.recipe import Recipe
from empathkit.training.run import Learned, Source, learn
from empathkit.training.sets.taught import Guessed, save_guesses
from empathkit.training.trainer import on_device

Progress = Callable[[str, int, int], None]
_BATCH_GROWTH = 6  # without gradients, a batch this many times as large fits in memory


def train_teacher(
    recipe: Recipe,
    member: int,
    sources: list[Source],
    pools: dict[str, list[Example]],
    folder: Path,
    progress: Progress,
    max_steps: int | None = None,
) -> bool:
    """Whether this member's labels are done. One that stops early writes none: they take long."""
    seed = recipe.schedule.seed + member
    labels, checkpoint = (
        folder / f"{name}-{seed}.safetensors" for name in ("labels", "checkpoint")
    )
    if labels.exists():
        return True
    schedule = recipe.schedule.model_copy(update={"seed": seed})
    learned = learn(
        recipe.model_copy(update={"schedule": schedule}),
        [source.share() for source in sources],
        checkpoint,
        max_steps,
        lambda done, total, _: progress(f"Training teacher {member + 1}", done, total),
    )
    if learned.steps == learned.planned and is_main_process():
        tokens = _BATCH_GROWTH * schedule.batch_tokens
        guesses = {
            name: label(learned, pool, tokens, partial(progress, f"Labelling {name}"))
            for name, pool in pools.items()
        }
        save_guesses(labels, pools, guesses)
        checkpoint.unlink()
    return learned.steps == learned.planned


@within_card_memory("Make the recipe's batches smaller")
@torch.inference_mode()
def label(
    teacher: Learned, pool: list[Example], batch_tokens: int, progress: Callable[[int, int], None]
) -> Guessed:
    accelerator = make_accelerator()
    network = teacher.network.to(accelerator.device).eval()
    shares = [Share(pool, passes=1, weight=1, until=1)]
    batches = ScorerBatches(shares, teacher.tokenizer, batch_tokens=batch_tokens, seed=0)
    found: dict[int, Guessed] = {}
    coming = on_device(batches, range(len(batches)), accelerator.device, batch_loaders())
    for done, (step, batch) in enumerate(zip(batches.steps, coming, strict=True), 1):
        with accelerator.autocast():
            guess = network.guess(batch)
        scores = torch.cat([guess[name] for name in GUESSED], dim=1)
        whole = Guessed(scores.half().cpu().numpy(), guess["evidence"][1:].half().cpu().numpy())
        found.update(_by_example([example for example, _ in step], whole))
        progress(done, len(batches))
    return Guessed(*map(np.concatenate, zip(*(found[id(each)] for each in pool), strict=True)))


def _by_example(examples: list[Example], whole: Guessed) -> Iterator[tuple[int, Guessed]]:
    turns = np.cumsum([len(each.labels) for each in examples])
    clauses = np.cumsum([sum(len(clause_starts(text)) for text in each.texts) for each in examples])
    # The batch's last clauses may have had no token.
    marks = np.pad(whole.clauses, ((0, clauses[-1] - len(whole.clauses)), (0, 0)))
    parts = map(
        Guessed, np.split(whole.scores, turns[:-1]), np.split(marks, clauses[:-1]), strict=True
    )
    return zip(map(id, examples), parts, strict=True)
