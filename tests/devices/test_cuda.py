"""What only a machine with an NVIDIA card can check. There, the tests of training use it too."""

import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch

import empathkit
from empathkit.api.builds import float_encoder
from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.drafting.language_model import Reading
from empathkit.scoring.model import BUNDLED
from empathkit.scoring.runtime import has_cuda
from empathkit.scoring.scorer import Scorer
from empathkit.training.examples import Labels, dialogue

ROOT = Path(__file__).parents[2]
CHAT = ROOT / "examples" / "night-shift.csv"
pytestmark = pytest.mark.skipif(not (has_cuda() and torch.cuda.is_available()), reason="no GPU")


@pytest.fixture
def drafter(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests" / "samples" / "drafter-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return "model"


def test_the_card_scores_as_the_cpu_does_in_float():
    turns = [(row["speaker"], row["text"], Labels()) for row in empathkit.read(CHAT)]
    chat = [dialogue(turns).conversation]
    on_cpu = Scorer(BUNDLED["fast"], "cpu", float_encoder(BUNDLED["fast"])).score(chat)
    for found, expected in zip(load_scorer("fast", "cuda").score(chat), on_cpu, strict=True):
        assert found[:6] == pytest.approx(expected[:6], abs=0.003)
        assert (found.emotion, found.risk) == (expected.emotion, expected.risk)


def test_the_command_scores_on_the_card_and_refuses_one_that_is_absent(run):
    assert run("score", CHAT, "--device", "cuda").rows[0]["model"].startswith("fast-float@")
    absent = run("score", CHAT, "--device", "cuda:63")
    assert (absent.returncode, absent.stdout) == (2, "")
    assert "cuda:63" in absent.stderr


def test_a_drafter_on_the_card_reads_as_on_the_cpu(drafter):
    def logits(device):
        model = load_generator(drafter, Listener(), model=None, seconds=1, device=device).model
        reading = Reading(model, model.vectors([5, 6, 7]), room=4)
        return np.vstack([reading.first_logits, reading.extend([9, 8], [(), ()])])

    expected = logits("cpu")
    assert np.abs(logits("cuda") - expected).mean() < 0.1 * expected.std()  # both are rounded


@pytest.mark.parametrize("generator", ["model", "base"])
def test_reply_runs_on_the_card(drafter, generator):
    post = [{"speaker": "a", "text": "I failed my exam and I feel awful."}]
    first, *_ = empathkit.reply(post, generator=generator, device="cuda")
    assert first["text"] or first["note"] == "no_safe_draft"  # the toy writes no English
