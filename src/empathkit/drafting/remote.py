"""Candidates from an OpenAI-compatible server that the user has named."""

import os
import re
import time
from ipaddress import ip_address
from typing import Any

import httpx2
import orjson

from empathkit.drafting.findings import GraphReader
from empathkit.drafting.generator import CANDIDATES, MOST_TOKENS, TEMPERATURE, Candidate
from empathkit.drafting.instructions import messages
from empathkit.drafting.scene import Scene
from empathkit.errors import EmpathkitError
from empathkit.scoring.sensibility import Level

KEY_VARIABLE = "EMPATHKIT_GENERATOR_KEY"
_MOST_BYTES = 2_000_000
# Many chat templates put the opening <think> in the prompt, so that only its end is in the answer.
_THOUGHTS = re.compile(r"\A.*?</think>", re.DOTALL)
# A server's own account of an error may quote the message, so it is never shown.
_CURES = {
    401: f"Set {KEY_VARIABLE} to its key.",
    403: f"Set {KEY_VARIABLE} to its key.",
    404: "Check the URL, which mostly ends in /v1, and --generator-model.",
    400: "Check --generator-model, and that the server has room for 1,024 tokens.",
    429: "It is busy; try again later.",
    503: "It is busy or still loading; try again later.",
}


class _RefusedError(Exception):
    """The server named a setting that its model does not take."""


class RemoteGenerator:
    def __init__(self, graph: GraphReader, url: str, model: str | None, seconds: float) -> None:
        self._graph, self._seconds = graph, seconds
        base = _base_url(url)
        self._shown = base.copy_with(userinfo=b"", query=None)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise EmpathkitError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._client = httpx2.Client(
            base_url=base.copy_with(query=None),
            params=base.params,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=seconds,
            # What is meant for this machine must not go out through a proxy.
            trust_env=not _is_this_machine(base.host),
        )
        self._settings = {"temperature": TEMPERATURE, "max_tokens": 2 * MOST_TOKENS}
        self._model = model or self._only_model()

    def write(self, scene: Scene, level: Level, seed: int) -> list[Candidate]:
        body = {"model": self._model, "messages": messages(scene, level, self._graph.read(scene))}
        # A request each, since Ollama does not take `n`.
        seeds = [(seed * CANDIDATES + at) % 2**31 for at in range(CANDIDATES)]
        answers = [self._complete(body | {"seed": each}) for each in seeds]
        try:
            contents = [answer["choices"][0]["message"]["content"] or "" for answer in answers]
            texts = [_THOUGHTS.sub("", content, count=1).strip() for content in contents]
        except LookupError, TypeError:
            raise self._not_compatible() from None
        if all(not text or text.startswith("<think>") for text in texts):
            raise self._failed("it wrote no reply. If its model thinks first, switch that off.")
        return list(map(Candidate, texts))

    def _complete(self, body: dict[str, Any]) -> Any:
        try:
            return self._ask("POST", "chat/completions", body | self._settings)
        except _RefusedError as refusal:  # OpenAI's reasoning models take neither setting
            self._settings.pop(str(refusal), None)
            return self._complete(body)

    def _only_model(self) -> str:
        try:
            names = [str(model["id"]) for model in self._ask("GET", "models")["data"] or []]
        except LookupError, TypeError:
            raise self._not_compatible() from None
        if len(names) != 1:
            listed = ", ".join(names[:10]) or "none"
            raise self._failed(f"choose its model with --generator-model. It has: {listed}.")
        return names[0]

    def _ask(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        deadline, content = time.monotonic() + self._seconds, b""
        try:
            with self._client.stream(method, path, json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:  # the client's limit is on each wait alone
                        raise httpx2.ReadTimeout("")
                    if len(content) > _MOST_BYTES:
                        raise self._not_compatible()
            if response.is_success:
                return orjson.loads(content)
        except httpx2.TimeoutException:
            raise self._failed(
                f"it gave no answer in {self._seconds:g} seconds. Raise --generator-timeout."
            ) from None
        except httpx2.HTTPError as error:
            raise self._failed(
                f"it could not be reached ({type(error).__name__}). Check that it is running."
            ) from None
        except orjson.JSONDecodeError:
            raise self._not_compatible() from None
        for setting in self._settings.keys() & (body or {}):
            if response.status_code == 400 and re.search(
                f'"param": ?"{setting}"'.encode(), content
            ):
                raise _RefusedError(setting)
        cure = _CURES.get(response.status_code, "Check the URL and the server's log.")
        raise self._failed(f"it answered {response.status_code}. {cure}")

    def _not_compatible(self) -> EmpathkitError:
        return self._failed("its answer is not that of an OpenAI-compatible API. Check the URL.")

    def _failed(self, problem: str) -> EmpathkitError:
        return EmpathkitError(f"--generator {self._shown}: {problem}")


def _base_url(given: str) -> httpx2.URL:
    try:
        url = httpx2.URL(given)
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        if url.host:
            return url.copy_with(path=path, fragment=None)
    except httpx2.InvalidURL:
        pass
    raise EmpathkitError("--generator: that is not a URL. One is http://localhost:8080/v1.")


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
