"""A drafter's language model in PyTorch, for a GPU.

The quantised graph cannot go there: CUDA's GroupQueryAttention takes no float32.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, DynamicCache

from empathkit.drafting.branches import positions
from empathkit.drafting.language_model import TOKENIZER, Read
from empathkit.networks.hardware import fastest_type, within_card_memory
from empathkit.networks.sdmped.decoder import read_on
from empathkit.scoring.network import Floats

_FITTING = within_card_memory("Stop what else is using it")


class TorchModel:
    @_FITTING
    def __init__(self, source: Path, adapter: Path, scale: float, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model: Any = AutoModelForCausalLM.from_pretrained(
            source, dtype=fastest_type(device), use_safetensors=True, trust_remote_code=False
        )
        self._model = model.requires_grad_(False).to(device)
        lora = load_file(adapter, device)
        for name, down in lora.items():
            if "lora_A" in name:
                change = lora[name.replace("lora_A", "lora_B")].float() @ down.float()
                model.get_parameter(name.replace(".lora_A", "")).add_(change, alpha=scale)
        self.tokenizer = Tokenizer.from_file(str(source / TOKENIZER))
        self.end: int = model.config.eos_token_id

    def vectors(self, tokens: list[int] | NDArray[np.int64]) -> Floats:
        return self._model.get_input_embeddings().weight[tokens].float().cpu().numpy()

    def reader(self, room: int) -> Read:
        return partial(self._read, DynamicCache())

    @_FITTING
    @torch.inference_mode()
    def _read(self, cache: Any, vectors: Floats, seen: NDArray[np.bool_], logits: int) -> Floats:
        model = self._model
        given, visible, places = (
            torch.tensor(each[None], device=model.device)
            for each in (vectors, seen, positions(seen))
        )
        hidden = read_on(model, cache, given.to(model.dtype), visible, places)
        return model.get_output_embeddings()(hidden[0, -logits:]).float().cpu().numpy()
