import numpy as np
import pytest
import torch

from empathkit.scoring.network import Network
from empathkit.training import export
from empathkit.training.recipe import Base, Recipe
from empathkit.training.start import start_from

MINI = Base(
    name="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
TEXTS = ["My sister moved away.", "Is the library open late?", "Well done, you earned it!", "ugh"]


@pytest.mark.slow
def test_smoothing_brings_int8_nearer_to_float(tmp_path, monkeypatch):
    network, tokenizer, _ = start_from(Recipe(name="t", start=MINI))
    del network.encoder.base.encoder.layer[3:]  # half of it exports sooner
    windows = [tokenizer.encode(text).ids for text in TEXTS]
    encode = network.eval().encoder
    exact = [encode(torch.tensor([w]), torch.ones(1, len(w)))[0][0].tolist() for w in windows]

    def error():
        export.export(network, tokenizer, tmp_path)
        vectors = [vector for vector, *_ in Network(tmp_path)._encode_all(windows, map)]
        return np.linalg.norm(np.subtract(vectors, exact))

    with_it = error()
    monkeypatch.setattr(export, "smoothed", lambda encoder, _: encoder.double())
    assert with_it < 0.8 * error()
