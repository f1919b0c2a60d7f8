"""From a recipe and a corpus to a generator's folder, in stages that each can be resumed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import nn

from empathkit.errors import EmpathkitError
from empathkit.networks.generators.empdg import EmpDg
from empathkit.networks.generators.prompted import GraphPrompted
from empathkit.networks.generators.seq2seq import Seq2Seq
from empathkit.scoring.model import digest_of
from empathkit.training.drafter import words
from empathkit.training.drafter.batches import TextBatches
from empathkit.training.drafter.examples import read_threads
from empathkit.training.generators.emotions import NAMES, emotion_words, relabelled
from empathkit.training.generators.examples import Example, plan_steps, read_examples
from empathkit.training.generators.folder import GeneratorConfig, save_generator
from empathkit.training.generators.recipe import GeneratorRecipe, ReplyStage
from empathkit.training.generators.systems import (
    Batcher,
    assemble,
    gentle_part,
    recipe_language_model,
)
from empathkit.training.trainer import fit

CHECKPOINT, FEATURES_CHECKPOINT = "checkpoint-replies.safetensors", "checkpoint-textcnn.safetensors"


class ExampleBatches:
    def __init__(self, examples: Sequence[Example], batcher: Batcher, stage: ReplyStage) -> None:
        self.examples, self.batcher = examples, batcher
        self.steps = plan_steps(
            examples, batch_size=stage.batch_size, passes=stage.passes, seed=stage.seed
        )[: stage.most_steps]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, step: int) -> Any:
        return self.batcher.batch(self.steps[step], step / len(self), self.examples)


def train_generator(
    recipe: GeneratorRecipe,
    beside: Path,
    corpus: Path,
    folder: Path,
    *,
    on_step: Callable[[str, int, int, dict[str, float]], None],
    max_steps: int | None = None,
    features_folder: Path | None = None,
) -> GeneratorConfig:
    """`beside` is the folder that the recipe's paths start from.

    Systems that name one `features_folder` share their TextCNNs, which only the first trains.
    """
    given, emotions = recipe.sensibility == "given", recipe.emotions
    examples = read_examples(corpus, recipe.subset, "train", emotions=emotions, given=given)
    if not examples:
        raise EmpathkitError(
            f"{corpus}: its {recipe.subset} set has no reply to learn from. Make a larger corpus."
        )
    # Words and their features are learned from both sets, so that one run of them serves either.
    threads = [relabelled(thread, emotions) for thread in read_threads(corpus, "train")]
    turns = [turn for thread in threads for turn in thread.turns]
    data = digest_of(turns)
    vocabulary = words.make_vocabulary(sorted({turn.text for turn in turns}), recipe.words.size)
    network, batcher = assemble(recipe, vocabulary, to_train=True)

    if isinstance(network, Seq2Seq):
        _start_words(network.words.vectors, recipe, beside, vocabulary)
    if isinstance(network, EmpDg):
        network.is_emotional[emotion_words(turns, vocabulary, recipe.critics.emotion_words)] = True
    if isinstance(network, GraphPrompted):
        texts = network.sdmped.texts
        checkpoint = (features_folder or folder) / FEATURES_CHECKPOINT
        was_begun = checkpoint.exists()
        _start_words(texts.vectors, recipe, beside, vocabulary)

        def after_step(done: int, total: int, losses: dict[str, float]) -> None:
            if was_begun:  # what the next stage had learned rested on older features
                (folder / CHECKPOINT).unlink(missing_ok=True)
            on_step("features", done, total, losses)

        shape = recipe.words, recipe.prompt.width, recipe.dropout, emotions
        fit(
            texts,
            TextBatches(turns, vocabulary, recipe.features, NAMES[emotions]),
            recipe.features,
            pretrained=texts.vectors,
            checkpoint=checkpoint,
            run_id=digest_of(data, recipe.features, recipe.language_model, shape),
            max_steps=max_steps,
            on_step=after_step,
        )
        texts.requires_grad_(False)

    batches = ExampleBatches(examples, batcher, recipe.replies)
    done = fit(
        network,
        batches,
        recipe.replies,
        pretrained=gentle_part(network),
        checkpoint=folder / CHECKPOINT,
        run_id=digest_of(data, recipe.content() | {"name": None, "decoding": None}),
        max_steps=max_steps,
        on_step=partial(on_step, "replies"),
    )
    return save_generator(folder, recipe, network, vocabulary, steps=done, planned=len(batches))


def _start_words(
    table: nn.Embedding, recipe: GeneratorRecipe, beside: Path, vocabulary: Tokenizer
) -> None:
    if recipe.words.glove:
        vectors = words.glove_vectors(vocabulary, beside / recipe.words.glove)
    else:
        model, tokenizer = recipe_language_model(recipe)
        pretrained = model.get_input_embeddings().weight.detach()
        vectors = words.model_vectors(vocabulary, tokenizer, pretrained)
    start = words.narrowed(vectors, table.embedding_dim)
    table.weight.data[: start.shape[0], : start.shape[1]] = start
