import shutil
from pathlib import Path

import pytest

import empathkit
from empathkit.api.listener import Listener
from empathkit.api.training import train
from empathkit.formats.record import ReadOptions
from empathkit.training.hawk.run import split, train_hawk
from empathkit.training.recipe import Recipe
from empathkit.training.recipe_file import read_recipe
from empathkit.training.start import start_from

PAPERS = Path(__file__).parents[3] / "recipes" / "papers"
TRAIN, ARTICLES = "WASSA23_conv_level_with_labels_train.tsv", "articles_adobe_AMT.csv"


def test_it_learns_from_the_turn_its_context_and_the_article(trained, examples):
    folder, result = trained
    assert min(result.validation.values()) > 0.85
    assert min(result.loss_weights.values()) > 1  # they have learned that the errors are small
    taught, held_out = split(examples, 0.2)
    card = (folder / "README.md").read_text()
    assert f"| wassa | {4 * len(taught)} | 20 |" in card
    assert f"{len(held_out)} held-out chats" in card


def test_a_stopped_run_ends_as_one_that_was_not(trained, recipe, examples, tmp_path):
    def stop(done, total, losses):
        if done == 101:
            raise KeyboardInterrupt

    steps = []
    same = recipe(schedule=recipe().schedule.model_dump() | {"checkpoint_steps": 100})
    with pytest.raises(KeyboardInterrupt):
        train_hawk(same, examples, tmp_path, on_step=stop)
    with pytest.raises(empathkit.EmpathkitError, match="another recipe or other data"):
        train_hawk(same, examples[9:], tmp_path)
    result = train_hawk(same, examples, tmp_path, on_step=lambda done, *_: steps.append(done))
    assert steps[0] == 101
    assert result.config.label == trained[1].config.label


@pytest.mark.parametrize("twin", [True, False])
def test_the_three_recipes_differ_only_by_the_ablation(twin):
    names = ("hawk-baseline", "hawk-residual", "hawk")
    recipes = [read_recipe(PAPERS / f"{name}.toml", twin=twin) for name in names]
    steps = [(each.name, each.residual, each.fusion and each.fusion.layers) for each in recipes]
    assert steps == list(zip(names, (False, True, True), (None, None, 3), strict=True))
    rest = [each.model_dump(exclude={"name", "residual", "fusion"}) for each in recipes]
    assert rest[0] == rest[1] == rest[2]
    assert ("roberta-large" in recipes[0].encoder.name) != twin


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("hawk.toml", "residual =", "residul =", "residul: Extra inputs"),
        ("hawk.toml", "heads = ", "heads = 1", "width must be a multiple of heads"),
        (f"wassa/{TRAIN}", "Empathy", "Other", f"{TRAIN}: Empathy was not found"),
        (f"wassa/{TRAIN}", "\t4\t", "\tfour\t", f"{TRAIN}: a row is cut off or damaged"),
        (f"wassa/{ARTICLES}", "20,", "21,", "article 20 was not found"),
        (f"wassa/{ARTICLES}", None, None, f"{ARTICLES}: not found"),
    ],
)
def test_a_fault_is_named_before_anything_is_made(data, tmp_path, file, old, new, message):
    copy = shutil.copytree(data, tmp_path / "data")
    shutil.copy(PAPERS / "hawk.toml", copy)
    path = copy / file
    path.write_text(path.read_text().replace(old, new)) if old else path.unlink()
    with pytest.raises(empathkit.EmpathkitError, match=message):
        train(copy / "hawk.toml", copy, tmp_path / "m", ReadOptions(), Listener(), gold={})
    assert not (tmp_path / "m").exists()


def test_a_length_past_the_encoders_is_refused(recipe, examples, tmp_path):
    with pytest.raises(empathkit.EmpathkitError, match="at most 512 tokens"):
        train_hawk(recipe(length=513), examples, tmp_path)


def test_it_cannot_be_tuned(trained):
    with pytest.raises(empathkit.EmpathkitError, match="cannot be tuned"):
        start_from(Recipe(name="tuned", start=str(trained[0])))
