"""The models that a GPU would run, on the CPU, against those that the CPU runs."""

import csv
import tarfile
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from peft import LoraConfig, inject_adapter_in_model, set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from empathkit.api.builds import float_encoder
from empathkit.api.generators import _tuned_in_torch, load_generator
from empathkit.api.listener import Listener
from empathkit.api.reading import stored
from empathkit.api.scorers import load_scorer
from empathkit.drafting import torch_model
from empathkit.drafting.folder import ADAPTER, read_drafter
from empathkit.drafting.language_model import Reading
from empathkit.errors import EmpathkitError
from empathkit.formats.record import ReadOptions
from empathkit.scoring import batched
from empathkit.scoring.measures import KINDS, RATINGS
from empathkit.scoring.model import BUNDLED
from empathkit.scoring.scorer import Scorer
from empathkit.training.recipe import Recipe
from empathkit.training.start import start_from

ROOT = Path(__file__).parents[2]


@pytest.fixture
def conversations():
    with (ROOT / "examples" / "night-shift.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    texts += ["", " ".join(texts[:16]), "I am going to kill myself tonight."]
    rows = [{"speaker": "abc"[at % 3], "text": text} for at, text in enumerate(texts)]
    with stored(rows, ReadOptions(), Listener()) as store:
        return [thread.conversation for thread in store.threads()]


def numbers(scores):
    return np.array([[getattr(each, name) or 0 for name in (*RATINGS, *KINDS)] for each in scores])


def test_float_batches_score_as_int8_does_whatever_their_size(conversations, monkeypatch):
    built = float_encoder(BUNDLED["fast"])
    assert "MatMulIntegerToFloat" not in {node.op_type for node in onnx.load(built).graph.node}
    floats, int8 = Scorer(BUNDLED["fast"], "cpu", built), load_scorer("fast")
    assert floats.config.label == int8.config.label.replace("@", "-float@")

    found, expected = list(floats.score(conversations)), list(int8.score(conversations))
    gaps = np.abs(numbers(found) - numbers(expected))
    assert gaps.mean() < 0.04  # int8's own rounding, as the next test shows
    assert [(each.risk, each.note) for each in found] == [(e.risk, e.note) for e in expected]
    assert np.mean([a.evidence == b.evidence for a, b in zip(found, expected, strict=True)]) > 0.85

    monkeypatch.setattr(batched, "_BATCH_WINDOWS", 1)  # so that nothing is padded
    alone = list(floats.score(conversations))
    assert numbers(alone) == pytest.approx(numbers(found), abs=0.002)
    assert [each.evidence for each in alone] == [each.evidence for each in found]


def test_a_padded_batch_gives_what_pytorch_does_for_each_window():
    network, tokenizer, _ = start_from(Recipe(name="same", start="fast"))
    windows = [tokenizer.encode(text).ids for text in ("Hi", "That must hurt. How are you now?")]
    scorer = Scorer(BUNDLED["fast"], "cpu", float_encoder(BUNDLED["fast"]))
    for window, outputs in zip(windows, scorer.network._encode(windows), strict=True):
        expected = network.eval().encoder(torch.tensor([window]), torch.ones(1, len(window)))
        for found, each in zip(outputs, expected, strict=True):
            assert found == pytest.approx(each[0].detach().numpy(), abs=1e-4)


def test_the_float_encoder_is_built_once_and_needs_a_cache(tmp_path, monkeypatch):
    built = float_encoder(BUNDLED["fast"])
    first = built.stat()
    assert built.is_relative_to(tmp_path / "cache")
    assert float_encoder(BUNDLED["fast"]).stat().st_ino == first.st_ino

    monkeypatch.setenv("XDG_CACHE_HOME", str(built))
    with pytest.raises(EmpathkitError, match="60 MB"):
        float_encoder(BUNDLED["fast"])


def test_a_drafter_in_pytorch_reads_each_branch_as_peft_does_and_nearly_as_quantised(
    tmp_path, monkeypatch
):
    with tarfile.open(ROOT / "tests" / "samples" / "drafter-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)

    def logits(model):
        reading = Reading(model, model.vectors([5, 6, 7]), room=4)
        branches = reading.extend([9, 8], [(), ()])
        return np.vstack([reading.first_logits, branches, reading.extend([4, 5], [(4,), (3,)])])

    quantised = load_generator("model", Listener(), model=None, seconds=1).model
    in_torch = _tuned_in_torch(tmp_path / "model", "sample", "cpu").model
    expected = logits(quantised)
    assert in_torch.end == quantised.end
    assert np.abs(logits(in_torch) - expected).mean() < 0.1 * expected.std()  # both are rounded

    adapter, scale = load_file(Path("model", ADAPTER)), read_drafter(Path("model")).adapter_scale
    rank = min(next(iter(adapter.values())).shape)
    settings = LoraConfig(r=rank, lora_alpha=scale * rank, target_modules="all-linear")
    peft = inject_adapter_in_model(settings, AutoModelForCausalLM.from_pretrained("base").float())
    set_peft_model_state_dict(peft, adapter)
    branches = ([], [9], [8], [8, 4], [9, 5])
    exact = [peft(torch.tensor([[5, 6, 7, *each]])).logits[0, -1].tolist() for each in branches]
    monkeypatch.setattr(torch_model, "fastest_type", lambda device: torch.float32)
    in_float = torch_model.TorchModel(Path("base"), Path("model", ADAPTER), scale, "cpu")
    assert logits(in_float) == pytest.approx(np.array(exact), abs=1e-3)
