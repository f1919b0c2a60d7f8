"""Finds and loads the scorer that a verb was asked for."""

from functools import lru_cache
from pathlib import Path

from empathkit.api.builds import float_encoder, ready_to_run
from empathkit.api.listener import Listener
from empathkit.errors import EmpathkitError
from empathkit.scoring.model import BUNDLED, CONFIG, find_model, read_config
from empathkit.scoring.runtime import check_runtime
from empathkit.scoring.scorer import Scorer


class _Travelling(Scorer):
    """It travels by name, and is loaded from the files of the machine that it reaches."""

    name: str

    def __reduce__(self) -> tuple[object, ...]:
        return _loaded_again, (self.name, self.config.label)


def load_scorer(model: str | Path, device: str = "cpu", listener: Listener | None = None) -> Scorer:
    check_runtime(device)
    given = find_model(model).absolute()
    folder = ready_to_run(given, listener or Listener())
    # A folder that has been trained again is loaded again.
    changed = (folder / CONFIG).stat().st_mtime_ns if (folder / CONFIG).exists() else 0
    return _scorer(given, folder, changed, device)


@lru_cache(maxsize=2)
def _scorer(given: Path, folder: Path, changed: int, device: str) -> Scorer:
    try:
        scorer = _Travelling(folder, device, None if device == "cpu" else float_encoder(folder))
    except EmpathkitError as error:
        if folder == given or device != "cpu":
            raise
        raise EmpathkitError(
            f"{folder}: the scorer built here is damaged. Delete this folder, and it will be "
            "built again."
        ) from error
    scorer.name = next((name for name, at in BUNDLED.items() if at == given), str(given))
    return scorer


def _loaded_again(name: str, label: str) -> Scorer:
    if (name in BUNDLED or Path(name).is_dir()) and read_config(find_model(name)).label == label:
        return load_scorer(name)
    cure = "Install the same empathkit" if name in BUNDLED else "Put that folder at the same path"
    raise EmpathkitError(f"{name}: the model is missing or is not {label}. {cure} on every node.")
