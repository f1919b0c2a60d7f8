"""The network that a scorer's run starts from: a public encoder, or a model folder."""

from pathlib import Path
from typing import Any

import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from empathkit.errors import EmpathkitError
from empathkit.networks.adapter import add_adapter, merge_adapter
from empathkit.networks.fast import FastScorer
from empathkit.scoring.model import ADAPTER, TOKENIZER, ModelConfig, find_model, read_config
from empathkit.training.export import load_exported
from empathkit.training.recipe import Base, Recipe
from empathkit.training.vocabulary import extend_vocabulary

# Eager attention is the faster on a CPU at these lengths, and dropout inside it is costly.
_ENCODER_OPTIONS: dict[str, Any] = {"attn_implementation": "eager", "add_pooling_layer": False}


def load_encoder(public: Base) -> tuple[PreTrainedModel, Tokenizer]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, revision = public.name, public.revision
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision).backend_tokenizer
        base = AutoModel.from_pretrained(
            name,
            revision=revision,
            use_safetensors=True,
            attention_probs_dropout_prob=0.0,
            **_ENCODER_OPTIONS,
        )
    except (OSError, ValueError, TypeError) as error:
        raise EmpathkitError(
            f"{name}: this encoder could not be loaded. It must be of the BERT or RoBERTa "
            "kind, and either a folder or a model on huggingface.co, which must be in reach."
        ) from error
    return base, tokenizer


def start_from(recipe: Recipe) -> tuple[FastScorer, Tokenizer, ModelConfig | None]:
    config = None
    if isinstance(recipe.start, Base):
        network, tokenizer = _untrained(recipe.start)
    else:
        config = read_config(folder := find_model(recipe.start))
        if config.network == "hawk":
            raise EmpathkitError(f"{folder}: a Team Hawk model cannot be tuned. Start from `fast`.")
        load = adapted if config.network == "adapter" else _exported
        network, tokenizer = load(folder, config.base)
    network.loss_weights = recipe.losses.model_dump()
    # Frozen word vectors keep rare words beside their common neighbours, and save a tenth.
    network.encoder.requires_grad_(recipe.train_encoder)
    network.encoder.base.get_input_embeddings().requires_grad_(False)
    if recipe.adapter_rank:
        add_adapter(network.encoder.base, recipe.adapter_rank)
    return network, tokenizer, config


def adapted(folder: Path, base: dict[str, Any]) -> tuple[FastScorer, Tokenizer]:
    """The public encoder, with the folder's adapter merged into it."""
    network, tokenizer = _untrained(Base(name=base["name"], revision=base["revision"]))
    merge_adapter(network, load_file(folder / ADAPTER))
    return network, tokenizer


def _untrained(public: Base) -> tuple[FastScorer, Tokenizer]:
    base, tokenizer = load_encoder(public)
    extend_vocabulary(tokenizer, base)
    return FastScorer(base), tokenizer


def _exported(folder: Path, base: dict[str, Any]) -> tuple[FastScorer, Tokenizer]:
    transformers.logging.set_verbosity_error()
    network = FastScorer(AutoModel.from_config(AutoConfig.for_model(**base), **_ENCODER_OPTIONS))
    load_exported(network, folder)
    return network, Tokenizer.from_file(str(folder / TOKENIZER))
