"""A real language model in int8, against the float one that it is built from."""

import numpy as np
import torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM

from empathkit.drafting.language_model import QuantisedModel
from empathkit.drafting.search import log_chances
from empathkit.training.drafter.quantise import build_language_model

TEXT = (
    "<|im_start|>user\nI failed my chemistry exam again, and I had studied for weeks.<|im_end|>\n"
    "<|im_start|>assistant\nThat sounds so disheartening. What would help you most right now?"
)


def test_its_large_features_do_not_drown_the_rest(small_model, tmp_path):
    exact = AutoModelForCausalLM.from_pretrained(small_model, dtype=torch.float32)
    no_change = {
        f"{name}.lora_{part}.weight": torch.zeros(shape)
        for name, layer in exact.named_modules()
        if name.endswith("_proj")
        for part, shape in (("A", (1, layer.in_features)), ("B", (layer.out_features, 1)))
    }
    save_file(no_change, tmp_path / "adapter")
    build_language_model(small_model, tmp_path / "adapter", 1.0, tmp_path)
    model = QuantisedModel(tmp_path)

    tokens = model.tokenizer.encode(TEXT).ids
    count = len(tokens)
    found = model.reader(count)(model.vectors(tokens), np.tri(count, dtype=bool), count)
    expected = log_chances(exact(torch.tensor([tokens])).logits[0].detach().numpy())
    divergence = (np.exp(expected) * (expected - log_chances(found))).sum(axis=1).mean()
    assert divergence < 0.04
