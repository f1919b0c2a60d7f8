"""Finds the generator that `reply` was asked for, and builds its language model at first use."""

from functools import lru_cache
from pathlib import Path
from threading import Lock

from empathkit.api.builds import built_once
from empathkit.api.extras import require_extra
from empathkit.api.listener import Listener
from empathkit.drafting.findings import GraphReader
from empathkit.drafting.folder import ADAPTER, BUNDLED, DrafterConfig, is_drafter, read_drafter
from empathkit.drafting.generator import Generator
from empathkit.drafting.language_model import BUILD_VERSION, QuantisedModel
from empathkit.drafting.tuned import TunedGenerator
from empathkit.errors import EmpathkitError
from empathkit.scoring.model import digest_of

_LOADING = Lock()  # two threads would each hold a copy


def check_generator_device(name: str | None, device: str) -> None:
    if device != "cpu" and not _is_server(name):
        require_extra("generator")
        from empathkit.networks.hardware import check_torch

        check_torch(device)


def load_generator(
    name: str | None, listener: Listener, *, model: str | None, seconds: float, device: str = "cpu"
) -> Generator:
    """`name` is a drafter's folder, a causal model or a server's URL; without it, ours is used."""
    if name and _is_server(name):
        from empathkit.drafting.remote import RemoteGenerator

        return RemoteGenerator(GraphReader(BUNDLED), name, model, seconds)
    if model:
        raise EmpathkitError("--generator-model is a server's. Give its URL with --generator.")
    with _LOADING:
        if name and not is_drafter(Path(name)):
            return _pretrained(name, device)
        folder = Path(name).resolve() if name else BUNDLED
        config = read_drafter(folder)
        if device != "cpu":
            return _tuned_in_torch(folder, config.label, device)
        return _tuned(folder, config.label, _built(folder, config, listener))


def _is_server(name: str | None) -> bool:
    return (name or "").lower().startswith(("http://", "https://"))


@lru_cache(maxsize=1)
def _tuned_in_torch(folder: Path, label: str, device: str) -> Generator:
    from empathkit.drafting.hub import model_folder
    from empathkit.drafting.torch_model import TorchModel

    config = read_drafter(folder)
    source = model_folder(config.language_model, config.revision)
    model = TorchModel(source, folder / ADAPTER, config.adapter_scale, device)
    return TunedGenerator(GraphReader(folder), model)


@lru_cache(maxsize=1)
def _pretrained(name: str, device: str) -> Generator:
    require_extra("generator")
    from empathkit.drafting.pretrained import PretrainedGenerator

    return PretrainedGenerator(GraphReader(BUNDLED), name, device)


@lru_cache(maxsize=1)
def _tuned(folder: Path, label: str, built: Path) -> Generator:
    """With the label, a folder that has been trained again is loaded again."""
    graph = GraphReader(folder)
    try:
        return TunedGenerator(graph, QuantisedModel(built))
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no other base
        raise EmpathkitError(
            f"{built}: the language model built here is damaged. Delete this folder, and it will "
            "be built again."
        ) from error


def _built(folder: Path, config: DrafterConfig, listener: Listener) -> Path:
    key = digest_of(BUILD_VERSION, config.language_model, config.revision, config.sha256[ADAPTER])

    def build(target: Path) -> None:
        from empathkit.drafting.hub import model_folder
        from empathkit.training.drafter.quantise import build_language_model

        listener.say(f"First use: fetching {config.language_model} and building it.")
        source = model_folder(config.language_model, config.revision)
        build_language_model(source, folder / ADAPTER, config.adapter_scale, target)

    return built_once("language-models", key, build, needs="The bundled drafter needs 2 GB there.")
