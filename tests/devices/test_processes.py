"""Two processes under `accelerate launch`. Each runs this file as a script."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from safetensors import safe_open

from empathkit import EmpathkitError
from empathkit.training.processes import is_main_process, training_on
from empathkit.training.recipe import Schedule
from empathkit.training.trainer import fit

SCHEDULE = Schedule(learning_rate=0.1, warmup=0, weight_decay=0)
POINTS = [[0.3, -0.2], [-0.1, 0.1], [0.2, 0.4], [-0.4, 0.1], [0.1, -0.3]]


@dataclass
class Batch:
    point: torch.Tensor


class Toy(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.place = torch.nn.Parameter(torch.zeros(2))
        self.unused = torch.nn.Linear(1, 1)
        self.seen = []

    def forward(self, batch):
        self.seen.append(batch.point.tolist())
        return {"distance": (self.place - batch.point).square().sum() / 2}


def main(folder):
    toy, steps = Toy(), []
    with training_on("cpu"):
        name = "main" if is_main_process() else "other"
        fit(
            toy,
            [Batch(torch.tensor(point, dtype=torch.float64)) for point in POINTS],
            SCHEDULE,
            pretrained=toy.unused,
            checkpoint=folder / f"{name}.safetensors",
            run_id="toy",
            on_step=lambda done, *_: steps.append(done),
        )
    (folder / f"{name}.json").write_text(json.dumps([toy.place.tolist(), toy.seen, steps]))


@pytest.mark.slow
def test_they_share_the_batches_average_the_gradients_and_one_saves(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Without --multi_gpu it starts one process, whatever the device.
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}"
    subprocess.run(
        [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), __file__, tmp_path],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
        check=True,
        timeout=120,
    )
    (place, seen, steps), (other_place, other_seen, _) = (
        json.loads((tmp_path / f"{name}.json").read_text()) for name in ("main", "other")
    )
    assert (seen, other_seen[:2], steps) == (POINTS[::2], POINTS[1::2], [2, 4, 5])

    expected = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.AdamW([expected], weight_decay=0)
    for step in range(0, len(POINTS), 2):
        optimizer.param_groups[0]["lr"] = SCHEDULE.learning_rate * (1 - step / len(POINTS))
        expected.grad = expected.detach() - torch.tensor(POINTS[step : step + 2]).mean(dim=0)
        optimizer.step()
    assert place == other_place == pytest.approx(expected.tolist(), abs=1e-6)

    (checkpoint,) = tmp_path.glob("*.safetensors")
    with safe_open(checkpoint, "pt") as file:
        assert (checkpoint.stem, file.metadata()["step"]) == ("main", "5")
        assert file.get_tensor("network/place").tolist() == place


def test_a_full_card_is_a_message(tmp_path):
    def overflow(*_):
        raise torch.OutOfMemoryError

    (toy := Toy()).register_forward_hook(overflow)
    batches, checkpoint = [Batch(torch.zeros(2))], tmp_path / "toy.safetensors"
    with pytest.raises(EmpathkitError, match=r"memory is full\. Make the recipe's batches smaller"):
        fit(toy, batches, SCHEDULE, pretrained=toy.unused, checkpoint=checkpoint, run_id="toy")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
