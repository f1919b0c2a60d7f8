"""Writes an archive for each kind of model folder whose current format version has none.

    python tests/samples/make.py

The networks are tiny and untrained. Each tensor repeats a few random numbers, so that the scorer's
heads, whose widths are fixed, pack into a few kilobytes.
"""

import json
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from test_stored_models import OPENERS, POST, REPLY
from tokenizers import BertWordPieceTokenizer
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    BertConfig,
    LlamaConfig,
    PreTrainedTokenizerFast,
)

from empathkit.drafting import folder as drafter_folder
from empathkit.scoring import model as stored
from empathkit.scoring.hawk.inputs import Inputs
from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.training.drafter.export import save_drafter
from empathkit.training.drafter.run import load_language_model, make_sdmped
from empathkit.training.drafter.words import make_vocabulary
from empathkit.training.export import export
from empathkit.training.generators import folder as generator_folder
from empathkit.training.generators import systems
from empathkit.training.generators.recipe import GeneratorRecipe
from empathkit.training.hawk import run as hawk_run
from empathkit.training.hawk.recipe import HawkRecipe
from empathkit.training.recipe import Base, DrafterRecipe, Recipe
from empathkit.training.start import load_encoder, start_from

MODEL = Path("model")
VOCABULARY = make_vocabulary([POST, REPLY] * 4, 50)
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "i", "the", "exam", "that", "hurt", "you"]
SIZES = {"vocab_size": len(WORDS), "num_hidden_layers": 1, "num_attention_heads": 2}


def patterned(network):
    for name, weights in network.named_parameters():
        spread = weights.shape[-1] ** -0.5 if weights.ndim > 1 else 0.1
        pattern = spread * torch.randn(31) + ("norm.weight" in name.lower())
        weights.data.copy_(pattern[torch.arange(weights.numel()) % 31].view_as(weights))
    return network


def base(network):
    tokenizer = BertWordPieceTokenizer({word: at for at, word in enumerate(WORDS)})
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained("base")
    patterned(network).save_pretrained("base")
    return Base(name="base")


def encoder():
    return base(AutoModel.from_config(BertConfig(hidden_size=16, intermediate_size=16, **SIZES)))


def scorer():
    network, tokenizer, _ = start_from(Recipe(name="sample", start=encoder()))
    export(patterned(network), tokenizer, MODEL)
    sizes, files = network.encoder.base.config.to_diff_dict(), stored.digests(MODEL)
    stored.ModelConfig("sample", [*RATINGS, *KINDS], stored.Thresholds(), sizes, files).save(MODEL)


def hawk():
    fusion = {"layers": 1, "width": 8, "heads": 2}
    recipe = HawkRecipe(name="sample", network="hawk", encoder=encoder(), fusion=fusion, length=32)
    network, tokenizer = load_encoder(recipe.encoder)
    inputs = Inputs(tokenizer, length=recipe.length, ids=["<s_id:a>", "<tid:1>"], articles=[])
    articles = [torch.tensor(part[None]) for part in inputs.article(None)]
    hawk_run.export(patterned(hawk_run.assemble(recipe, network, inputs, articles)), MODEL)
    inputs.save(MODEL)
    files = stored.digests(MODEL, stored.FILES["hawk"])
    stored.ModelConfig("sample", list(RATINGS), stored.Thresholds(), {}, files, "hawk").save(MODEL)


def drafter():
    llama = AutoModelForCausalLM.from_config(
        LlamaConfig(hidden_size=64, intermediate_size=64, **SIZES)
    )
    recipe = DrafterRecipe(
        name="sample", network="sdmped", language_model=base(llama), graph={"width": 8}
    )
    adapted, _ = load_language_model(recipe)
    vectors = torch.zeros(VOCABULARY.get_vocab_size(), 8)
    sdmped = make_sdmped(recipe.graph, vectors, adapted.get_input_embeddings().weight)
    replies = {"corpus": 0, "written": 0}
    save_drafter(MODEL, recipe, patterned(adapted), patterned(sdmped), VOCABULARY, replies, {})
    config = MODEL / stored.CONFIG  # so that it finds its language model wherever it is unpacked
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"language_model": "base"}))


def generator():
    recipe = GeneratorRecipe(
        name="sample",
        network="generator",
        system="multitrans",
        language_model={"name": "unused"},
        words={"size": 50, "width": 8},
        transformer={"width": 8, "heads": 2, "feed_forward": 8, "layers": 1},
    )
    network, _ = systems.assemble(recipe, VOCABULARY, to_train=False)
    generator_folder.save_generator(
        MODEL, recipe, patterned(network), VOCABULARY, steps=0, planned=0
    )


def anonymous(member):
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    formats = {scorer: stored, hawk: stored, drafter: drafter_folder, generator: generator_folder}
    for make, module in formats.items():
        kind = make.__name__
        path = Path(__file__).resolve().with_name(f"{kind}-v{module.FORMAT_VERSION}.tar.xz")
        if path.exists():
            continue
        with TemporaryDirectory() as temporary, chdir(temporary):
            torch.manual_seed(0)
            MODEL.mkdir()
            make()
            Path("expected.json").write_text(json.dumps(OPENERS[kind]()))
            with tarfile.open(path, "w:xz") as archive:
                for name in ("model", "expected.json", *["base"] * (make is drafter)):
                    archive.add(name, filter=anonymous)
