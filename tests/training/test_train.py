from pathlib import Path

import numpy as np
import pytest
import torch

import empathkit
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.api.training import train
from empathkit.formats.record import ReadOptions
from empathkit.training.batches import ScorerBatches, Share
from empathkit.training.examples import Labels, dialogue
from empathkit.training.recipe import Recipe
from empathkit.training.recipe_file import read_recipe
from empathkit.training.start import start_from

RECIPES = Path(__file__).parents[2] / "recipes"
EXAMPLE = Path(__file__).parents[2] / "examples" / "support-group.csv"


class Steps(Listener):
    def __init__(self):
        self.seen = []

    def progress(self, stage, done, total):
        if stage == "Training":
            self.seen.append(done)


@pytest.fixture
def recipe(tmp_path, tiny_base):
    path = tmp_path / "tiny.toml"
    path.write_text(
        f"name = 'tiny'\nstart = {{ name = '{tiny_base}' }}\ntable = {{ passes = 8 }}\n"
        "schedule = { learning_rate = 3e-3, base_learning_rate = 3e-3, batch_tokens = 128 }\n"
    )
    return path


def agreement(table, model):
    return empathkit.evaluate(table, {"empathy": "Empathy"}, model=model)[0]["value"]


def test_a_stopped_run_ends_as_one_that_was_not_and_learns_the_table(recipe, colours, tmp_path):
    whole, stopped, steps = tmp_path / "whole", tmp_path / "stopped", Steps()
    train(recipe, colours, whole, ReadOptions(), Listener(), gold={})
    train(recipe, colours, stopped, ReadOptions(), Listener(), gold={}, max_steps=7)
    train(recipe, colours, stopped, ReadOptions(), steps, gold={})
    assert steps.seen[0] == 8
    assert load_scorer(stopped).config.label == load_scorer(whole).config.label
    assert agreement(colours, whole) > 0.9

    row = empathkit.score(EXAMPLE, model=whole)[2]
    assert row["model"].startswith("tiny@")
    assert [row[name] for name in ("polarity", "support", "emotion", "risk")] == [None] * 4

    colours.write_text(colours.read_text().replace(",4", ",5"))
    with pytest.raises(empathkit.EmpathkitError, match="another recipe or other data"):
        train(recipe, colours, whole, ReadOptions(), Listener(), gold={})


@pytest.mark.slow
def test_tuning_the_bundled_scorer_learns_the_labels_and_keeps_the_rest(run, colours, tmp_path):
    done = run("train", RECIPES / "tune.toml", "--data", colours, "-o", "mine")
    assert done.returncode == 0
    assert agreement(colours, tmp_path / "mine") > 0.8 > agreement(colours, "fast")
    before, after = empathkit.score(EXAMPLE), empathkit.score(EXAMPLE, model=tmp_path / "mine")
    for old, new in zip(before, after, strict=True):
        assert (new["risk"], new["emotion"]) == (old["risk"], old["emotion"])
        assert new["support"] == pytest.approx(old["support"], abs=0.15)
        assert new["polarity"] == pytest.approx(old["polarity"], abs=0.3)
    assert "| table | 240 |" in (tmp_path / "mine" / "README.md").read_text()


def test_packed_training_and_the_shipped_graphs_compute_the_same():
    network, tokenizer, _ = start_from(Recipe(name="same", start="fast"))
    texts = ["I lost my job today.", "Oh no 😢 " + "That is hard on you. " * 40, "ok"]
    example = dialogue([(str(at % 2), text, Labels()) for at, text in enumerate(texts)])
    (reading,) = load_scorer("fast").network.read([example.conversation])
    example.labels[:] = [
        Labels(dict(zip(("empathy", "intensity", "polarity"), map(float, row), strict=True)))
        for row in reading.ratings
    ]
    batch = ScorerBatches([Share([example], 1, 1, 1)], tokenizer, batch_tokens=25, seed=0)[0]
    with torch.no_grad():
        squared_error = network.eval()(batch)["ratings"].item()
    assert np.sqrt(squared_error / reading.ratings.size) < 0.06  # what int8 rounds away


@pytest.mark.parametrize(
    "name", ["fast", "fast-second", "teacher", "distilled", "accurate", "tune", "own"]
)
def test_the_recipes_are_valid(name):
    assert read_recipe(RECIPES / f"{name}.toml").schedule.batch_tokens > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("pases = 3", "pases: Extra inputs"),
        ("[sets]\nwasa = { passes = 1 }", "no set is called wasa"),
        ("name = ", "not valid TOML"),
    ],
)
def test_a_wrong_recipe_is_named(recipe, change, message):
    recipe.write_text(recipe.read_text() + change)
    with pytest.raises(empathkit.EmpathkitError, match=message):
        read_recipe(recipe)


@pytest.mark.parametrize(
    ("table", "message"),
    [("text,empathy\nhi,7\n", "empathy is 7. Rescale"), ("text,age\nhi,7\n", "no labels")],
)
def test_a_wrong_table_is_named_before_anything_is_made(recipe, tmp_path, table, message):
    (tmp_path / "t.csv").write_text(table)
    with pytest.raises(empathkit.EmpathkitError, match=message):
        train(recipe, tmp_path / "t.csv", tmp_path / "m", ReadOptions(), Listener(), gold={})
    assert not (tmp_path / "m").exists()


def test_a_folder_of_other_files_is_not_overwritten(recipe, colours, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(empathkit.EmpathkitError, match="would replace"):
        train(recipe, colours, tmp_path, ReadOptions(), Listener(), gold={})


def test_a_missing_set_is_named(tmp_path):
    with pytest.raises(empathkit.EmpathkitError, match=r"WASSA23_conv_level.*not found"):
        train(RECIPES / "fast.toml", tmp_path, tmp_path / "m", ReadOptions(), Listener(), gold={})
