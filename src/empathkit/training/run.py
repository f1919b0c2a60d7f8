"""From a scorer's recipe and its data to a model folder."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from tokenizers import Tokenizer

from empathkit.networks.adapter import adapter_weights
from empathkit.networks.fast import FastScorer
from empathkit.networks.hardware import batch_loaders
from empathkit.scoring.model import (
    ADAPTER,
    ENCODER,
    FILES,
    TOKENIZER,
    ModelConfig,
    Thresholds,
    digest_of,
    digests,
    find_model,
)
from empathkit.scoring.network import Network
from empathkit.training.batches import ScorerBatches, Share
from empathkit.training.calibration import calibrate
from empathkit.training.card import Use, write_card
from empathkit.training.examples import Example, Split
from empathkit.training.export import export, export_heads, staged
from empathkit.training.recipe import Base, Recipe, SetUse
from empathkit.training.start import adapted, start_from
from empathkit.training.trainer import OnStep, fit

CHECKPOINT = "checkpoint.safetensors"


@dataclass(frozen=True)
class Source:
    """A set of examples, and how the recipe uses it."""

    name: str
    read: Callable[[Split], list[Example]]
    use: SetUse

    def share(self) -> Share:
        examples = [example for split in self.use.splits for example in self.read(split)]
        return Share(examples, self.use.passes, self.use.weight, self.use.until)


class Learned(NamedTuple):
    network: FastScorer
    tokenizer: Tokenizer
    start: ModelConfig | None
    steps: int
    planned: int


def learn(
    recipe: Recipe, shares: list[Share], checkpoint: Path, max_steps: int | None, on_step: OnStep
) -> Learned:
    schedule = recipe.schedule
    torch.manual_seed(schedule.seed)
    network, tokenizer, start = start_from(recipe)
    batches = ScorerBatches(
        shares, tokenizer, batch_tokens=schedule.batch_tokens, seed=schedule.seed
    )
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    steps = fit(
        network,
        batches,
        schedule,
        pretrained=network.encoder.base,
        checkpoint=checkpoint,
        run_id=digest_of(recipe, shares),
        max_steps=max_steps,
        on_step=on_step,
        loaders=batch_loaders(),
    )
    return Learned(network, tokenizer, start, steps, len(batches))


def train_scorer(
    recipe: Recipe, sources: list[Source], folder: Path, *, max_steps: int | None, on_step: OnStep
) -> ModelConfig:
    shares = {source.name: source.share() for source in sources}
    tuning: dict[str, list[Example]] = defaultdict(list)
    for source in sources:
        for threshold in source.use.tunes:
            tuning[threshold] += source.read("tune")
    network, tokenizer, start, steps, planned = learn(
        recipe, list(shares.values()), folder / CHECKPOINT, max_steps, on_step
    )

    taught = {
        measure
        for share in shares.values()
        for example in share.examples
        for labels in example.labels
        for measure in labels.measures
    }
    # Once the encoder has moved, a head that was not taught again can no longer be trusted.
    is_kept = not recipe.train_encoder
    kept = start.measures if start and is_kept else []
    with staged(folder) as new, TemporaryDirectory(dir=folder) as scratch:
        base: dict[str, Any]
        if recipe.adapter_rank:
            kind, base, graphs = "adapter", dict(recipe.start), Path(scratch)  # type: ignore[arg-type]
            (new / ADAPTER).write_bytes(save(adapter_weights(network)))
            network, tokenizer = adapted(new, base)
        else:
            kind, base, graphs = "scorer", network.encoder.base.config.to_diff_dict(), new
        if is_kept and start and start.network == "scorer":
            # Rounding the same weights again would move every score a little.
            for name in (ENCODER, TOKENIZER):
                copyfile(find_model(str(recipe.start)) / name, graphs / name)
            export_heads(network, graphs)
        else:
            export(network, tokenizer, graphs)
        thresholds = calibrate(Network(graphs), tuning, start.thresholds if start else Thresholds())
        measures = sorted({*taught, *kept})
        config = ModelConfig(
            recipe.name, measures, thresholds, base, digests(new, FILES[kind]), kind
        )
        config.save(new)
        origin = recipe.start.name if isinstance(recipe.start, Base) else Path(recipe.start).name
        uses = [Use(name, share.examples, share.passes) for name, share in shares.items()]
        write_card(new, config, origin, uses, steps, planned)
    return config


def build_scorer(folder: Path, adapter: ModelConfig, target: Path) -> None:
    """From an adapter's folder, an ordinary scorer's, which runs without PyTorch."""
    network, tokenizer = adapted(folder, adapter.base)
    export(network, tokenizer, target)
    base = network.encoder.base.config.to_diff_dict()
    built = replace(adapter, base=base, sha256=digests(target), network="scorer")
    replace(built, built_from=adapter.digest).save(target)
