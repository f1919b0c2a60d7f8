from pathlib import Path

import onnxruntime
import pytest
import torch

import empathkit
from empathkit.api.generators import check_generator_device
from empathkit.api.listener import Listener
from empathkit.api.training import train
from empathkit.formats.record import ReadOptions
from empathkit.scoring.model import BUNDLED, HEADS
from empathkit.scoring.runtime import open_session

EXAMPLE = Path(__file__).parents[2] / "examples" / "support-group.csv"
CURES = {
    "cuda": "onnxruntime-gpu",
    "cuda:1": "onnxruntime-gpu",
    "mps": "Choose cpu",
    "cuda:x": "Choose cpu",
    "": "Choose cpu",
}
without_cuda = pytest.mark.skipif(
    torch.cuda.is_available() or "CUDAExecutionProvider" in onnxruntime.get_available_providers(),
    reason="it tests a machine that has no CUDA",
)


def test_the_cpu_is_the_default(run):
    assert run("score", EXAMPLE, "--device", "cpu").rows == run("score", EXAMPLE).rows != []
    assert empathkit.threads(EXAMPLE, device="cpu") == empathkit.threads(EXAMPLE)


@without_cuda
@pytest.mark.parametrize(
    "command",
    [
        "score absent.csv -o out.csv",
        "speakers absent.csv",
        "threads absent.csv",
        "compare absent.csv absent.csv",
        "report absent.csv -o out.html",
        "evaluate absent.csv --gold empathy=mine",
        "corpus absent.csv -o out",
        "reply absent.csv",
        "serve --port 0",
    ],
)
def test_each_command_refuses_an_absent_card_before_it_reads(command, run, tmp_path):
    done = run(*command.split(), "--device", "cuda", timeout=60)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout, list(tmp_path.glob("out*"))) == (2, "", [])
    assert message.startswith("empathkit: --device cuda: ")
    assert "onnxruntime-gpu" in message


@without_cuda
@pytest.mark.parametrize("device", CURES)
def test_each_python_verb_names_the_cure(device):
    verbs = dict.fromkeys(["score", "speakers", "threads", "report", "reply"], ())
    for verb, more in (verbs | {"compare": [EXAMPLE], "evaluate": [{"empathy": "x"}]}).items():
        with pytest.raises(empathkit.EmpathkitError, match=CURES[device]):
            getattr(empathkit, verb)(EXAMPLE, *more, device=device)


@without_cuda
@pytest.mark.parametrize("device", CURES)
def test_training_and_drafting_name_the_cure(device, tmp_path):
    cure = CURES[device].replace("onnxruntime-gpu", "CUDA build of PyTorch")
    absent = tmp_path / "absent"
    with pytest.raises(empathkit.EmpathkitError, match=cure):
        train(absent, absent, absent, ReadOptions(), Listener(), gold={}, device=device)
    with pytest.raises(empathkit.EmpathkitError, match=cure):
        check_generator_device(None, device)
    assert not absent.exists()


@without_cuda
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_session_that_would_run_on_the_cpu_instead_is_refused():
    with pytest.raises(empathkit.EmpathkitError, match="nvidia-smi"):
        open_session(BUNDLED["fast"] / HEADS, device="cuda")


@pytest.mark.parametrize("verb", ["score", "reply"])
def test_a_cluster_takes_no_card(verb):
    with pytest.raises(empathkit.EmpathkitError, match="Leave out --ray or --device"):
        getattr(empathkit, verb)(EXAMPLE, ray="local", device="cuda")
