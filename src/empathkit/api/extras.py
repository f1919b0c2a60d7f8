"""Names the extra to install when a verb needs one."""

import sys
from importlib.util import find_spec

from empathkit.errors import EmpathkitError

_TRAINING = ("torch", "transformers", "accelerate", "onnx", "onnxscript", "peft", "pydantic")
_MODULES = {
    "accurate": _TRAINING,
    "reply": ("httpx2", "huggingface_hub", "ml_dtypes", "onnx", "safetensors"),
    "generator": ("torch", "transformers"),
    "gpu": ("onnx",),
    "ray": ("ray", "pandas"),
    "serve": ("fastapi", "fastapi_offline", "python_multipart", "uvicorn"),
    "train": _TRAINING,
}


def require_extra(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise EmpathkitError(
            f"This needs the extra empathkit[{extra}]. Run: "
            f'{sys.executable} -m pip install "empathkit[{extra}]"'
        )
