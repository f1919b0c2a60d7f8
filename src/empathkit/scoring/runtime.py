"""Opens an ONNX graph, the same way for every model, on the CPU or on an NVIDIA card."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

import onnxruntime

from empathkit.errors import EmpathkitError

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def card_of(device: str) -> int | None:
    """The number of the card that a device's name stands for. The CPU has none."""
    found = re.fullmatch("cpu|cuda(?::(0|[1-9][0-9]?))?", str(device))
    if not found:
        raise EmpathkitError(
            f"--device {device}: empathkit does not run on that. Choose cpu, or for an NVIDIA "
            "card cuda, cuda:1 and so on."
        )
    return None if found[0] == "cpu" else int(found[1] or 0)


def has_cuda() -> bool:
    return _CUDA in onnxruntime.get_available_providers()


def check_runtime(device: str) -> None:
    if card_of(device) is not None and not has_cuda():
        raise EmpathkitError(
            f"--device {device}: this ONNX Runtime has no CUDA. On a machine with an NVIDIA card, "
            'run `pip uninstall onnxruntime` and then `pip install "onnxruntime-gpu[cuda,cudnn]"`. '
            "Otherwise use --device cpu."
        )


def open_session(path: Path, threads: int = 1, device: str = "cpu") -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # in case the user imported it before us
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    if (card := card_of(device)) is None:
        # On a CPU that fused step takes three times as long as its two parts.
        unfused = ["SkipLayerNormFusion"]
        return onnxruntime.InferenceSession(path, options, [_CPU], disabled_optimizers=unfused)

    with redirect_stdout(sys.stderr):  # it prints what it misses, and rows may go to that stream
        onnxruntime.preload_dlls()
    refusal = EmpathkitError(
        f"--device {device}: ONNX Runtime could not open {path} on that card. Check that "
        "`nvidia-smi` lists it with memory free, and that the CUDA and cuDNN libraries of "
        "onnxruntime-gpu are installed. Otherwise use --device cpu."
    )
    # TF32 rounds coarsely enough for a batch's shape to move a score.
    providers = [(_CUDA, {"device_id": card, "use_tf32": 0}), _CPU]
    try:
        session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
    except Exception as error:  # its errors share no other base
        raise refusal from error
    if _CUDA not in session.get_providers():  # one whose libraries are missing is just left out
        raise refusal
    return session
