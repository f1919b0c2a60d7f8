"""A teacher's labels, from its network to a student's batch."""

from pathlib import Path

import numpy as np
import pytest

import empathkit
from empathkit.api.builds import float_encoder
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.api.training import train
from empathkit.formats.record import ReadOptions
from empathkit.scoring.evidence import Clauses
from empathkit.scoring.model import BUNDLED
from empathkit.scoring.scorer import Scorer
from empathkit.training.batches import ScorerBatches, Share
from empathkit.training.examples import Labels, thread
from empathkit.training.recipe import Recipe
from empathkit.training.run import Learned
from empathkit.training.sets import SETS, invented, taught
from empathkit.training.sets.files import Folders
from empathkit.training.sets.pools import POOLS, remixed
from empathkit.training.start import start_from
from empathkit.training.teacher import label

PHRASES = Path(__file__).parents[2] / "recipes" / "phrases"


def pool(folders):
    examples = invented.specific_replies(Folders(folders.data, PHRASES), "train")[:25]
    examples.append(
        thread("", [("Oh no. " + "That is hard on you, " * 40, Labels()), ("", Labels())])
    )
    return remixed({lambda *_: examples: 0}, folders)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    for name in POOLS:
        monkeypatch.setitem(POOLS, name, pool)
    return Folders(tmp_path, PHRASES)


@pytest.fixture
def tokenizer(folders):
    """Once the bundled scorer has labelled every pool, as a teacher would."""
    teacher = Learned(*start_from(Recipe(name="same", start="fast")), 0, 0)
    guessed = label(teacher, pool(folders), 400, lambda *_: None)
    (folders.data / "teachers").mkdir()
    pools, guesses = dict.fromkeys(POOLS, pool(folders)), dict.fromkeys(POOLS, guessed)
    taught.save_guesses(folders.data / "teachers" / "labels-0.safetensors", pools, guesses)
    return teacher.tokenizer


def test_each_turn_and_clause_is_taught_what_the_teacher_says_of_it(folders, tokenizer):
    in_float = Scorer(BUNDLED["fast"], "cpu", float_encoder(BUNDLED["fast"]))
    for example in SETS["taught_reddit"](folders, "train")[:-1:4]:
        (reading,) = in_float.network.read([example.conversation])
        batch = ScorerBatches([Share([example], 1, 1, 1)], tokenizer, batch_tokens=999, seed=0)[0]
        targets = {name: values.numpy() for name, values in batch.targets.items()}
        assert np.abs(targets["ratings"] - reading.ratings).mean() < 0.02  # bfloat16 rounds
        assert np.abs(targets["levels"][:, ::2] - reading.levels[..., 0]).mean() < 0.01
        marks = [Clauses.of(text, reading, at).marks for at, text in enumerate(example.texts)]
        inside = batch.token_clause.numpy() > 0
        expected = np.concatenate(marks)[batch.token_clause.numpy()[inside] - 1]
        assert np.abs(targets["evidence"][inside] - expected).mean() < 0.01 < expected.std()


def test_moved_replies_lose_their_worth_and_retold_ones_keep_it(folders, tokenizer):
    moves = taught.taught_moves(folders, "train")
    assert moves
    for _, own, moved in (each.labels for each in moves):
        assert (own.misplaced, moved.misplaced) == (False, True)
        assert max(moved.values.values()) <= 0.1
    known = {each.guess.scores for e in SETS["taught_chats"](folders, "train") for each in e.labels}
    retold = {each.guess.scores for e in taught.taught_swaps(folders, "train") for each in e.labels}
    assert retold
    assert retold <= known


def test_labels_of_other_text_and_missing_labels_are_named(folders, tokenizer, monkeypatch):
    monkeypatch.setitem(POOLS, "reddit", lambda folders: pool(folders)[1:])
    with pytest.raises(empathkit.EmpathkitError, match="labels other text"):
        SETS["taught_reddit"](folders, "train")
    with pytest.raises(empathkit.EmpathkitError, match=r"no teacher's labels.*teacher\.toml"):
        SETS["taught_reddit"](Folders(folders.data / "empty", PHRASES), "train")


@pytest.mark.slow
def test_a_student_learns_from_the_members_of_a_teacher(folders, tiny_base, tmp_path):
    (tmp_path / "phrases").symlink_to(PHRASES)
    for name, keys in (
        ("teachers", "network = 'teacher'\nmembers = 2\nsets.written_replies.passes = 0.1"),
        ("student", "sets.taught_reddit.passes = 1"),
    ):
        recipe = tmp_path / f"{name}.toml"
        recipe.write_text(f"name = '{name}'\nstart.name = '{tiny_base}'\n{keys}")
        train(recipe, tmp_path, tmp_path / name, ReadOptions(), Listener(), gold={})
    first, second = (path.read_bytes() for path in (tmp_path / "teachers").glob("labels-*"))
    assert first != second
    assert "evidence" in load_scorer(tmp_path / "student").config.measures
