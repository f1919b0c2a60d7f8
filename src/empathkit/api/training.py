"""`train`: from a recipe, and the public sets, a corpus or the user's table, to a model folder."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from empathkit.api.extras import require_extra
from empathkit.api.gold import find_column, gold_columns, thread_labels
from empathkit.api.listener import Listener
from empathkit.api.reading import stored
from empathkit.api.scorers import load_scorer
from empathkit.drafting.folder import ADAPTER, GRAPH, VOCABULARY
from empathkit.errors import EmpathkitError
from empathkit.evaluation.labels import SCORES
from empathkit.formats.record import ReadOptions
from empathkit.scoring.model import CONFIG, CONVERSATION, ENCODER, TOKENIZER
from empathkit.training.table import anchor, table_example, table_split

if TYPE_CHECKING:
    from empathkit.training.examples import Example
    from empathkit.training.generators.recipe import GeneratorRecipe
    from empathkit.training.hawk.recipe import HawkRecipe
    from empathkit.training.recipe import DrafterRecipe, Recipe
    from empathkit.training.run import Source


def train(
    recipe_path: Path,
    data: Path,
    folder: Path,
    reading: ReadOptions,
    listener: Listener,
    *,
    gold: Mapping[str, str],
    max_steps: int | None = None,
    twin: bool | None = None,
    device: str | None = None,
) -> None:
    """Without a `device`, it trains on a card if PyTorch sees one."""
    require_extra("train")
    from empathkit.training.processes import is_main_process, training_on
    from empathkit.training.recipe_file import read_recipe

    try:
        with training_on(device):
            recipe = read_recipe(recipe_path, twin=twin)
            listener = listener if is_main_process() else Listener()
            if recipe.network == "sdmped":
                _train_drafter(recipe, recipe_path, data, folder, listener, max_steps)
            elif recipe.network == "generator":
                _train_generator(recipe, recipe_path, data, folder, listener, max_steps)
            elif recipe.network == "hawk":
                _train_hawk(recipe, data, folder, listener, max_steps)
            else:
                sources = _sources(recipe, recipe_path, data, gold, reading, listener)
                if recipe.network == "teacher":
                    _train_teacher(recipe, sources, recipe_path, data, folder, listener, max_steps)
                else:
                    _train_scorer(recipe, sources, folder, listener, max_steps)
    except OSError as error:
        raise EmpathkitError(
            f"{folder}: {error.strerror or error}. Name a folder that can be written."
        ) from error


def _train_drafter(
    recipe: DrafterRecipe,
    recipe_path: Path,
    corpus: Path,
    folder: Path,
    listener: Listener,
    max_steps: int | None,
) -> None:
    from empathkit.training.drafter.run import CHECKPOINTS, train_drafter

    _check_folder(folder, ours=[GRAPH, *CHECKPOINTS.values()])
    config = train_drafter(
        recipe,
        recipe_path.parent,
        corpus,
        folder,
        load_scorer("fast"),
        max_steps=max_steps,
        on_step=lambda stage, done, total, _: listener.progress(f"Training ({stage})", done, total),
    )
    listener.say(f"Saved {config.label} in {folder}. Use it with `reply --generator {folder}`.")


def _train_generator(
    recipe: GeneratorRecipe,
    recipe_path: Path,
    corpus: Path,
    folder: Path,
    listener: Listener,
    max_steps: int | None,
) -> None:
    from empathkit.training.generators.folder import WEIGHTS
    from empathkit.training.generators.run import CHECKPOINT, train_generator

    _check_folder(folder, ours=[WEIGHTS, CHECKPOINT])
    config = train_generator(
        recipe,
        recipe_path.parent,
        corpus,
        folder,
        max_steps=max_steps,
        on_step=lambda stage, done, total, _: listener.progress(f"Training ({stage})", done, total),
    )
    listener.say(f"Saved {config.label} in {folder}. docs/generators.md shows how it writes.")


def _train_scorer(
    recipe: Recipe,
    sources: list[Source],
    folder: Path,
    listener: Listener,
    max_steps: int | None,
) -> None:
    from empathkit.training.run import CHECKPOINT, train_scorer

    _check_folder(folder, ours=[ENCODER, CHECKPOINT])
    if isinstance(recipe.start, str) and Path(recipe.start).resolve() == folder.resolve():
        raise EmpathkitError(f"{folder}: the recipe starts from this model. Name a new folder.")
    config = train_scorer(
        recipe,
        sources,
        folder,
        max_steps=max_steps,
        on_step=lambda done, total, _: listener.progress("Training", done, total),
    )
    listener.say(f"Saved {config.label} in {folder}. It gives: {', '.join(config.measures)}.")


def _train_teacher(
    recipe: Recipe,
    sources: list[Source],
    recipe_path: Path,
    data: Path,
    folder: Path,
    listener: Listener,
    max_steps: int | None,
) -> None:
    from empathkit.training.sets.files import Folders
    from empathkit.training.sets.pools import POOLS
    from empathkit.training.teacher import train_teacher

    folders = Folders(data, recipe_path.parent / "phrases")
    pools = {name: read(folders) for name, read in POOLS.items()}
    for member in range(recipe.members):
        if not train_teacher(recipe, member, sources, pools, folder, listener.progress, max_steps):
            listener.say("Stopped early, with no labels yet. Without --max-steps it goes on.")
            return
    listener.say(f"Saved the labels in {folder}. The `taught` sets read them from DATA/teachers.")


def _train_hawk(
    recipe: HawkRecipe, data: Path, folder: Path, listener: Listener, max_steps: int | None
) -> None:
    from empathkit.training.sets import wassa

    examples = wassa.train_2023(data, wassa.read_articles(data))
    from empathkit.training.hawk.run import train_hawk
    from empathkit.training.run import CHECKPOINT

    _check_folder(folder, ours=[CONVERSATION, CHECKPOINT])
    trained = train_hawk(
        recipe,
        examples,
        folder,
        max_steps=max_steps,
        on_step=lambda done, total, _: listener.progress("Training", done, total),
    )
    if trained.validation:
        listener.say(f"Mean r on the held-out conversations: {trained.validation['mean']:.3f}")
    listener.say(f"Saved {trained.config.label} in {folder}. Use it with `score --model {folder}`.")


def _check_folder(folder: Path, *, ours: list[str]) -> None:
    """`ours` are files that only a model of the kind being trained would have left."""
    folder.mkdir(parents=True, exist_ok=True)
    names = {file.name for file in folder.iterdir()}
    if names.isdisjoint(ours) and names & {CONFIG, TOKENIZER, VOCABULARY, ADAPTER, "README.md"}:
        raise EmpathkitError(
            f"{folder}: it holds files that a model would replace. Name a new folder."
        )


def _sources(
    recipe: Recipe,
    recipe_path: Path,
    data: Path,
    gold: Mapping[str, str],
    reading: ReadOptions,
    listener: Listener,
) -> list[Source]:
    from empathkit.training.run import Source
    from empathkit.training.sets import SETS
    from empathkit.training.sets.files import Folders

    if data.is_dir():
        if not recipe.sets:
            raise EmpathkitError(f"{recipe_path}: it names no sets, so give --data your table.")
        folders = Folders(data, recipe_path.parent / "phrases")
        return [
            Source(name, partial(SETS[name], folders), use) for name, use in recipe.sets.items()
        ]
    examples = _table_examples(data, gold, reading, listener)
    if isinstance(recipe.start, str):
        anchor(examples, load_scorer(recipe.start, listener=listener))
    return [Source("table", partial(table_split, examples), recipe.table)]


def _table_examples(
    table: Path, gold: Mapping[str, str], reading: ReadOptions, listener: Listener
) -> list[Example]:
    with stored(table, reading, listener) as store:
        named = {
            score: score for score in SCORES if score != "support" and find_column(store, score)
        }
        columns = gold_columns(store, gold or named)
        examples = [
            table_example(thread.conversation, list(thread_labels(thread, columns)), str(table))
            for thread in store.threads()
        ]
    labelled = [each for each in examples if any(labels.measures for labels in each.labels)]
    if not labelled:
        raise EmpathkitError(
            f"{table}: it has no labels. Name their columns as the scores are named (empathy, "
            "emotion, risk and so on), or use --gold SCORE=COLUMN."
        )
    return labelled
