import json
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HOME
from hypothesis import settings

import empathkit

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

SAD_POST = "My dog died yesterday and I can't stop crying. The house feels so empty."


@pytest.fixture
def shared_build(own_cache, tmp_path_factory, worker_id, monkeypatch):
    """One cache for the tests that draft, so that the language model is built once."""
    own = tmp_path_factory.getbasetemp()
    whole_run = own if worker_id == "master" else own.parent
    monkeypatch.setenv("XDG_CACHE_HOME", str(whole_run / "shared-cache"))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Unfinished runs are kept away from the real cache. Downloaded models stay where they are."""
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def run(tmp_path):
    """Runs the real command in a new process, and adds the rows that it printed."""

    def run(*arguments, **options):
        done = subprocess.run(
            [sys.executable, "-m", "empathkit", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            **options,
        )
        assert "Traceback" not in done.stderr
        done.rows = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        return done

    return run


@pytest.fixture
def answer():
    """Scores a reply to a post."""

    def answer(reply, post=SAD_POST):
        return empathkit.score([{"speaker": "a", "text": post}, {"speaker": "b", "text": reply}])[1]

    return answer
