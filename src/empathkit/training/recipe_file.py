"""Reads a recipe of any kind from its TOML file, at its full size or as its small twin."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from empathkit.errors import EmpathkitError
from empathkit.training.generators.recipe import GeneratorRecipe
from empathkit.training.hawk.recipe import HawkRecipe
from empathkit.training.recipe import DrafterRecipe, Recipe

AnyRecipe = Recipe | DrafterRecipe | HawkRecipe | GeneratorRecipe

# By `network`, with the page that lists its keys.
_KINDS: dict[str, tuple[type[AnyRecipe], str]] = {
    "scorer": (Recipe, "training"),
    "teacher": (Recipe, "training"),
    "sdmped": (DrafterRecipe, "training"),
    "hawk": (HawkRecipe, "hawk"),
    "generator": (GeneratorRecipe, "generators"),
}


def read_recipe(path: Path, *, twin: bool | None = None) -> AnyRecipe:
    """Both sizes are checked. Unless `twin` says which, it is the twin where there is no GPU."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise EmpathkitError(f"{path}: {error.strerror}. Name a recipe's TOML file.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise EmpathkitError(f"{path}: not valid TOML: {error}.") from error
    changes = content.pop("twin", None)
    full = _checked(content, str(path))
    if changes is None:
        return full
    if not isinstance(changes, dict):
        raise EmpathkitError(f"{path}: twin must be a table of keys. --size chooses the size.")
    small = _checked(_overlaid(content, changes), f"{path}, with its twin's keys")
    if twin is None:
        from empathkit.networks.hardware import training_device

        twin = training_device() == "cpu"
    return small if twin else full


def _checked(content: dict[str, Any], where: str) -> AnyRecipe:
    network = str(content.get("network", "scorer"))
    if network not in _KINDS:
        raise EmpathkitError(
            f"{where}: no network is called {network}; choose from {', '.join(_KINDS)}."
        )
    kind, page = _KINDS[network]
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()
        )
        raise EmpathkitError(f"{where}: {faults}. docs/{page}.md lists the keys.") from error


def _overlaid(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlaid(base.get(key), value) for key, value in changes.items()}
