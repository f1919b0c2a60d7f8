"""A scorer that ships as an adapter, and is built where it is used."""

import shutil

import pytest
import torch

import empathkit
from empathkit.api import extras
from empathkit.api.listener import Listener
from empathkit.api.training import train
from empathkit.formats.record import ReadOptions
from empathkit.networks.adapter import adapter_weights, merge_adapter
from empathkit.scoring.model import read_config
from empathkit.training.recipe import Base, Recipe
from empathkit.training.start import start_from


def test_a_merged_adapter_computes_what_it_did_in_training(tiny_base):
    start, tokens = Base(name=str(tiny_base)), torch.tensor([[2, 5, 10, 6, 7, 3]])
    trained, plain = (
        start_from(Recipe(name="t", start=start, adapter_rank=r))[0] for r in (2, None)
    )
    for weights in trained.parameters():
        weights.data += 0.1 * torch.randn_like(weights) * weights.requires_grad
    merge_adapter(plain, adapter_weights(trained))
    outputs = [each.eval().encoder(tokens, torch.ones(1, 6)) for each in (plain, trained)]
    for found, expected in zip(*outputs, strict=True):
        assert torch.allclose(found, expected, atol=0.01)


@pytest.mark.slow
def test_it_is_built_once_and_then_needs_neither_its_base_nor_the_extra(
    tiny_base, colours, tmp_path, monkeypatch
):
    base, folder = shutil.copytree(tiny_base, tmp_path / "base"), tmp_path / "model"
    (tmp_path / "r.toml").write_text(
        f"name = 'thin'\nadapter_rank = 2\nstart.name = '{base}'\n"
        "schedule = { learning_rate = 3e-3, base_learning_rate = 1e-2, batch_tokens = 128 }"
    )
    train(tmp_path / "r.toml", colours, folder, ReadOptions(), Listener(), gold={})
    assert not (folder / "encoder.onnx").exists()

    def without_the_extra():
        with monkeypatch.context() as patch:
            patch.setitem(extras._MODULES, "accurate", ("not_installed",))
            return empathkit.score(colours, model=folder)

    with pytest.raises(empathkit.EmpathkitError, match=r"empathkit\[accurate\]"):
        without_the_extra()
    base.rename(tmp_path / "away")
    with pytest.raises(empathkit.EmpathkitError, match="could not be loaded"):
        empathkit.score(colours, model=folder)
    (tmp_path / "away").rename(base)
    assert empathkit.evaluate(colours, {"empathy": "Empathy"}, model=folder)[0]["value"] > 0.9
    shutil.rmtree(base)
    assert without_the_extra()[0]["model"] == read_config(folder).label
