"""From a recipe and a corpus to a drafter's folder, in four stages that each can be resumed.

The language model's adapter learns the helper's role; the TextCNNs learn their labels; the graphs
learn to infer a level; and then, with the first two frozen, SDMPED learns the prompt and the next
emotion together.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from tokenizers import Tokenizer
from torch import nn

from empathkit.corpus.records import DEGREES
from empathkit.drafting.context import context_text
from empathkit.drafting.folder import DrafterConfig
from empathkit.drafting.graphs import MOST_ROUNDS, SPEAKER_RELATIONS, TURN_RELATIONS
from empathkit.drafting.hub import model_folder
from empathkit.errors import EmpathkitError
from empathkit.networks.sdmped.decoder import JointTraining, RoleTraining, SpeakerTraining
from empathkit.networks.sdmped.model import Sdmped, SoftPrompt
from empathkit.networks.sdmped.textcnn import TextFeatures
from empathkit.scoring.measures import EMOTIONS
from empathkit.scoring.model import digest_of
from empathkit.scoring.scorer import Scorer
from empathkit.scoring.sensibility import LEVELS
from empathkit.training.drafter import examples, words
from empathkit.training.drafter.batches import ReplyBatches, SceneBatches, TextBatches, Tokens
from empathkit.training.drafter.export import ADAPTER_SCALE, save_drafter
from empathkit.training.drafter.language_model import open_language_model
from empathkit.training.drafter.quantise import check_architecture
from empathkit.training.recipe import DrafterRecipe, Graph, Stage
from empathkit.training.trainer import Batches, fit

_STAGES = ("role", "features", "speakers", "joint")
CHECKPOINTS = {stage: f"checkpoint-{stage}.safetensors" for stage in _STAGES}
# Called after each step with the stage's name, its steps done and in all, and the step's losses.
OnStageStep = Callable[[str, int, int, dict[str, float]], None]


def train_drafter(
    recipe: DrafterRecipe,
    beside: Path,
    corpus: Path,
    folder: Path,
    scorer: Scorer,
    *,
    max_steps: int | None = None,
    on_step: OnStageStep,
) -> DrafterConfig:
    """`beside` is the folder that the recipe's paths start from."""
    threads = examples.read_threads(corpus, "train")
    responders = examples.Responders(threads)
    written = examples.read_written(beside / recipe.written) if recipe.written else []
    best = [reply for thread in threads for reply in examples.best_replies(thread, responders)]
    replies = best + examples.written_replies(written, threads, responders, scorer)
    if not threads or not replies:
        raise EmpathkitError(
            f"{corpus}: its training split has no reply to learn from. Make a larger corpus."
        )
    turns = [turn for thread in threads for turn in thread.turns]
    texts = {turn.text for turn in turns} | {t.text for r in replies for t in r.scene.turns}
    vocabulary = words.make_vocabulary(sorted(texts), recipe.graph.words)

    torch.manual_seed(recipe.role.seed)
    language_model, tokenizer = load_language_model(recipe)
    table = language_model.get_input_embeddings().weight
    glove = recipe.graph.glove
    vectors = (
        words.glove_vectors(vocabulary, beside / glove)
        if glove
        else words.model_vectors(vocabulary, tokenizer, table)
    )
    sdmped = make_sdmped(recipe.graph, words.narrowed(vectors, recipe.graph.word_width), table)
    end = language_model.config.eos_token_id
    tokens = Tokens(tokenizer, end, recipe.graph.prompt_tokens, vocabulary)
    steps: dict[str, tuple[int, int]] = {}

    def run(name: str, network: nn.Module, batches: Batches, gentle: nn.Module, *uses: Any) -> str:
        stage: Stage = getattr(recipe, name)
        run_id = digest_of(stage, uses)

        def after_step(done: int, total: int, losses: dict[str, float]) -> None:
            for later in _STAGES[_STAGES.index(name) + 1 :]:  # they rested on older weights
                (folder / CHECKPOINTS[later]).unlink(missing_ok=True)
            on_step(name, done, total, losses)

        done = fit(
            network,
            batches,
            stage,
            pretrained=gentle,
            checkpoint=folder / CHECKPOINTS[name],
            run_id=run_id,
            max_steps=max_steps,
            on_step=after_step,
        )
        steps[name] = done, len(batches)
        return run_id

    with disable_input_dtype_casting(language_model):
        role = run(
            "role",
            RoleTraining(language_model, sdmped.prompt),
            ReplyBatches(replies, tokens, recipe.role),
            sdmped.prompt,
            recipe.language_model,
            sdmped.prompt.linear.weight.shape,
            _lessons(replies),
        )
        features = run(
            "features",
            sdmped.texts,
            TextBatches(turns, vocabulary, recipe.features),
            sdmped.texts.vectors,
            recipe.graph,
            turns,
        )
        sdmped.texts.requires_grad_(False)
        speakers = run(
            "speakers",
            SpeakerTraining(sdmped),
            SceneBatches(replies, responders, vocabulary, recipe.speakers),
            sdmped.prompt,
            role,
            features,
        )
        joint = JointTraining(language_model, sdmped)
        batches = ReplyBatches(replies, tokens, recipe.joint, given=recipe.joint.given)
        run("joint", joint, batches, sdmped.prompt, speakers)

    counts = {"corpus": len(best), "written": len(replies) - len(best)}
    return save_drafter(folder, recipe, language_model, sdmped, vocabulary, counts, steps)


def load_language_model(recipe: DrafterRecipe) -> tuple[Any, Tokenizer]:
    """With a new adapter on every linear layer but the last."""
    source = model_folder(recipe.language_model.name, recipe.language_model.revision)
    check_architecture(source)
    # Eager attention is the faster on a CPU at these lengths.
    model, tokenizer = open_language_model(source, attention="eager")
    rank = recipe.role.rank
    inject_adapter_in_model(
        LoraConfig(r=rank, lora_alpha=ADAPTER_SCALE * rank, target_modules="all-linear"), model
    )
    for weights in model.parameters():
        if weights.requires_grad:
            weights.data = weights.data.float()
    return model, tokenizer


def make_sdmped(graph: Graph, vectors: torch.Tensor, table: torch.Tensor) -> Sdmped:
    """`table` is the language model's token vectors, whose width the prompt takes."""
    width, dropout = graph.width, graph.dropout
    return Sdmped(
        TextFeatures(
            vectors, width=width, degrees=len(DEGREES), emotions=len(EMOTIONS), dropout=dropout
        ),
        SoftPrompt(
            width=width, levels=len(LEVELS), tokens=graph.prompt_tokens, token_width=table.shape[1]
        ),
        turn_relations=len(TURN_RELATIONS),
        speaker_relations=len(SPEAKER_RELATIONS),
        rounds=MOST_ROUNDS,
        dropout=dropout,
    )


def _lessons(replies: Sequence[examples.Reply]) -> list[tuple[str, str, str]]:
    return [(context_text(reply.scene), reply.level, reply.text) for reply in replies]
