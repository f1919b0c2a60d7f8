"""From a Hawk recipe and WASSA's training conversations to a model folder."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedModel

from empathkit.errors import EmpathkitError
from empathkit.evaluation.metrics import pearson
from empathkit.networks.hardware import scoring_device
from empathkit.networks.hawk import Fusion, Hawk, TextEncoder, TurnRater
from empathkit.scoring.hawk.inputs import ARTICLE_IDS, TURN_IDS, Inputs, Text, id_tokens
from empathkit.scoring.hawk.network import HawkNetwork
from empathkit.scoring.measures import RATINGS
from empathkit.scoring.model import (
    ARTICLE,
    CONVERSATION,
    FILES,
    ModelConfig,
    Thresholds,
    digest_of,
    digests,
)
from empathkit.training.card import Use, write_card
from empathkit.training.examples import Example, split_of
from empathkit.training.export import quietly, staged, trace
from empathkit.training.hawk.batches import HawkBatches, gold_ratings
from empathkit.training.hawk.recipe import HawkRecipe
from empathkit.training.run import CHECKPOINT
from empathkit.training.start import load_encoder
from empathkit.training.trainer import OnStep, fit


class Trained(NamedTuple):
    config: ModelConfig
    steps: int
    loss_weights: dict[str, float]
    validation: dict[str, float]  # r on the held-out conversations, once the run is complete


def train_hawk(
    recipe: HawkRecipe,
    examples: Sequence[Example],
    folder: Path,
    *,
    max_steps: int | None = None,
    on_step: OnStep | None = None,
) -> Trained:
    taught, held_out = split(examples, recipe.validation)
    torch.manual_seed(recipe.schedule.seed)
    base, tokenizer = load_encoder(recipe.encoder)
    _check_length(recipe, base)
    inputs = _inputs(tokenizer, recipe.length, taught, examples)
    batches = HawkBatches(taught, inputs, recipe.schedule, blanks=recipe.blanks)
    network = assemble(recipe, base, inputs, batches.articles)
    folder.mkdir(parents=True, exist_ok=True)
    steps = fit(
        network,
        batches,
        recipe.schedule,
        pretrained=nn.ModuleList([network.article, network.rater.encoder]),
        checkpoint=folder / CHECKPOINT,
        run_id=digest_of(recipe, batches.digest()),
        max_steps=max_steps,
        on_step=on_step,
    )
    weights = dict(zip(RATINGS, network.loss_weights.weights.tolist(), strict=True))
    with staged(folder) as new:
        export(network, new)
        inputs.save(new)
        validation = _validate(new, held_out) if held_out and steps == len(batches) else {}
        files = digests(new, FILES["hawk"])
        config = ModelConfig(recipe.name, list(RATINGS), Thresholds(), {}, files, "hawk")
        config.save(new)
        remarks = ["It reads each conversation's article: add `--articles FILE`."]
        remarks.append(f"Learned loss weights: {_listed(weights)}.")
        if validation:
            remarks.append(f"Pearson's r on {len(held_out)} held-out chats: {_listed(validation)}.")
        use = Use("wassa", taught, recipe.schedule.passes)
        write_card(new, config, recipe.encoder.name, [use], steps, len(batches), remarks)
    return Trained(config, steps, weights, validation)


def split(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those held out."""
    taught: list[Example] = []
    held_out: list[Example] = []
    for each in examples:
        is_taught = split_of(each.conversation.conversation_id, tune=share) == "train"
        (taught if is_taught else held_out).append(each)
    if not taught:
        raise EmpathkitError(f"validation = {share} leaves nothing to train on. Lower it.")
    return taught, held_out


def assemble(
    recipe: HawkRecipe, base: PreTrainedModel, inputs: Inputs, articles: list[Tensor]
) -> Hawk:
    base.get_input_embeddings().requires_grad_("words" not in recipe.frozen)
    article = TextEncoder(deepcopy(base), slots=len(ARTICLE_IDS), ids=len(inputs.ids))
    encoder = TextEncoder(base, slots=len(TURN_IDS), ids=len(inputs.ids))
    fusion = Fusion(encoder.width, **recipe.fusion.model_dump()) if recipe.fusion else None
    rater = TurnRater(encoder, fusion, residual=recipe.residual, pooling=recipe.pooling)
    network = Hawk(article, rater, articles)
    if "article" in recipe.frozen:
        network.freeze_article_encoder()
    return network


def export(network: Hawk, folder: Path) -> None:
    """In float, so that what is measured is the trained network and not its rounding."""
    length = network.article_tokens.shape[1]

    def text(slots: int) -> dict[str, Tensor]:
        widths = zip(Text._fields, (length, length, slots), strict=True)
        return {name: torch.ones(1, width, dtype=torch.int64) for name, width in widths}

    article = {
        "article": torch.ones(1, length, network.article.width),
        "article_parts": torch.ones(1, length, dtype=torch.int64),
    }
    for file, module, examples, output in (
        (ARTICLE, network.article, text(len(ARTICLE_IDS)), "states"),
        (CONVERSATION, network.rater, text(len(TURN_IDS)) | article, "ratings"),
    ):
        with quietly():
            graph = trace(module, {name: (each, {}) for name, each in examples.items()}, [output])
        onnx.save(graph, folder / file)


def _check_length(recipe: HawkRecipe, base: PreTrainedModel) -> None:
    # RoBERTa counts positions from after its padding token.
    most = base.config.max_position_embeddings - getattr(base.embeddings, "padding_idx", -1) - 1
    if recipe.length > most:
        raise EmpathkitError(
            f"{recipe.encoder.name} reads at most {most} tokens, and the recipe's length is "
            f"{recipe.length}. Lower it."
        )


def _inputs(
    tokenizer: Tokenizer, length: int, taught: Sequence[Example], everything: Sequence[Example]
) -> Inputs:
    ids = {
        token
        for each in taught
        for at in range(len(each.labels))
        for token in id_tokens(each.conversation, at)
    }
    articles = {found.article_id for each in everything if (found := each.conversation.article)}
    by_number = sorted(articles, key=lambda name: (len(name), name))
    return Inputs(tokenizer, length=length, ids=sorted(ids), articles=by_number)


def _validate(folder: Path, examples: Sequence[Example]) -> dict[str, float]:
    readings = HawkNetwork(folder, scoring_device()).read([each.conversation for each in examples])
    given = np.concatenate([reading.ratings for reading in readings])
    figures = list(map(pearson, np.array(gold_ratings(examples)).T, given.T, strict=True))
    return dict(zip(RATINGS, figures, strict=True)) | {"mean": float(np.mean(figures))}


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
