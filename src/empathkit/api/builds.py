"""What is too large to ship, and is built in the user's cache at its first use."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from empathkit.api.extras import require_extra
from empathkit.api.listener import Listener
from empathkit.errors import EmpathkitError
from empathkit.scoring.model import ADAPTER, ENCODER, digest_of, read_config

_SCORER_BUILD = 2  # raised when a scorer that was built before must be built again


def built_once(kind: str, key: str, build: Callable[[Path], None], *, needs: str) -> Path:
    """The folder that `build` has filled, now or before. It appears whole or not at all."""
    built = user_cache_path("empathkit") / kind / key
    if not built.is_dir():
        from filelock import FileLock  # slow to import

        try:
            built.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{built.parent}.lock"), TemporaryDirectory(dir=built.parent) as scratch:
                if not built.is_dir():  # else another process has built it meanwhile
                    (new := Path(scratch, key)).mkdir()
                    build(new)
                    new.rename(built)
        except OSError as error:
            raise EmpathkitError(f"{built.parent}: {error.strerror or error}. {needs}") from error
    return built.resolve()


def ready_to_run(folder: Path, listener: Listener) -> Path:
    """The folder itself or, where it holds an adapter, the scorer that is built from it."""
    if not (folder / ADAPTER).exists() or (config := read_config(folder)).network != "adapter":
        return folder

    def build(target: Path) -> None:
        require_extra("accurate")
        listener.say(f"First use: fetching {config.base['name']} and building {config.label}.")
        from empathkit.training.run import build_scorer

        build_scorer(folder, config, target)

    key = digest_of(_SCORER_BUILD, config)
    return built_once("scorers", key, build, needs="RoBERTa-base needs 150 MB there.")


def float_encoder(folder: Path) -> Path | None:
    """The encoder that scores on a GPU. Team Hawk's models have none, being in float already."""
    config = read_config(folder)
    if config.network == "hawk":
        return None
    require_extra("gpu")
    from empathkit.training.int8 import BUILD_VERSION, build_float_encoder

    built = built_once(
        "float-encoders",
        f"{config.sha256[ENCODER][:16]}-{BUILD_VERSION}",
        lambda target: build_float_encoder(folder / ENCODER, target / ENCODER),
        needs="Scoring on a GPU needs 60 MB there for `fast`, and more for a larger model.",
    )
    return built / ENCODER
