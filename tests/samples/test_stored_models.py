"""A stored folder of each kind of model opens, and computes what it did when it was stored.

`make.py` wrote the archives. They stay as they are when a format moves on. The samples of a corpus
and of ratings are beside those packages' tests.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

import empathkit
from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.drafting.language_model import Reading
from empathkit.drafting.scene import Said, Scene
from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.training.generators.examples import Example
from empathkit.training.generators.folder import load_writer
from empathkit.training.recipe import Recipe
from empathkit.training.start import start_from

POST, REPLY = "I failed the exam and I feel so sad.", "That must hurt. How are you now?"
CHAT = [{"speaker": "a", "text": POST}, {"speaker": "b", "text": REPLY}]
SCENE = Scene([Said("a", POST, 1, None)], 0)


def scorer():
    row = empathkit.score(CHAT, model="model")[1]
    network, _, _ = start_from(Recipe(name="tuned", start="model"))
    read_back = network.heads.ratings.key.weight[0, :4].tolist()
    return [*(row[name] for name in (*RATINGS, *KINDS)), *read_back]


def hawk():
    return [row[name] for row in empathkit.score(CHAT, model="model") for name in RATINGS]


def drafter():
    generator = load_generator("model", Listener(), model=None, seconds=1)
    prompt = generator.graph.read(SCENE).prompt
    start = np.vstack([generator.model.vectors([5, 6, 7]), prompt])
    logits = Reading(generator.model, start, room=4).first_logits
    return [*prompt[0, :4].tolist(), *logits.ravel()[:8].tolist()]


def generator():
    return [load_writer("model").weigh([Example(SCENE, REPLY)])[0].loss]


# Each opens the folder `model`, and gives some figures that its weights decide.
OPENERS = {each.__name__: each for each in (scorer, hawk, drafter, generator)}
# int8 differs by processor. A drafter's logits, which span 4, also depend on how they are built.
ROUNDING = dict.fromkeys(OPENERS, 0.02) | {"drafter": [0.02] * 4 + [0.2] * 8}


@pytest.mark.parametrize("kind", OPENERS)
def test_version_1_opens_and_a_later_one_is_refused(kind, tmp_path, monkeypatch):
    for name in ("stored", "later"):
        with tarfile.open(Path(__file__).with_name(f"{kind}-v1.tar.xz")) as archive:
            archive.extractall(tmp_path / name, filter="data")
    monkeypatch.chdir(tmp_path / "stored")
    expected = json.loads(Path("expected.json").read_bytes())
    np.testing.assert_array_less(np.abs(np.subtract(OPENERS[kind](), expected)), ROUNDING[kind])

    monkeypatch.chdir(tmp_path / "later")
    config = Path("model", "config.json")
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"format_version": 99}))
    with pytest.raises(empathkit.EmpathkitError, match="format version 99"):
        OPENERS[kind]()
