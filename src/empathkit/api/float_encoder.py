"""Finds the encoder that scores on a GPU, and builds it at first use."""

from pathlib import Path

from platformdirs import user_cache_path

from empathkit.api.extras import require_extra
from empathkit.errors import EmpathkitError
from empathkit.formats.writers.staging import staged
from empathkit.scoring.model import ENCODER, read_config


def float_encoder(folder: Path) -> Path | None:
    """Team Hawk's models have none, being in float already."""
    config = read_config(folder)
    if config.network == "hawk":
        return None
    require_extra("gpu")
    from empathkit.training.float_encoder import BUILD_VERSION, build_float_encoder

    name = f"{config.sha256[ENCODER][:16]}-{BUILD_VERSION}.onnx"
    built = user_cache_path("empathkit") / "float-encoders" / name
    if not built.exists():
        try:
            built.parent.mkdir(parents=True, exist_ok=True)
            with staged(built, folder=False) as draft:
                build_float_encoder(folder / ENCODER, draft)
        except OSError as error:
            raise EmpathkitError(
                f"{built.parent}: {error.strerror}. Scoring on a GPU needs about 60 MB there."
            ) from error
    return built
