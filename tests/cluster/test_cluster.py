import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

import psutil
import pytest

import empathkit
from empathkit.api import extras, jobs, scoring
from empathkit.api.corpus import build_corpus
from empathkit.api.listener import Listener
from empathkit.api.workers import workers_at
from empathkit.formats.record import ReadOptions
from empathkit.scoring.model import BUNDLED

SECRET = "Quillfeather"
PETS = ("dog", "cat", "horse", "rabbit", "parrot", "hamster")
SAID = (
    f"My {{}} {SECRET} died yesterday and I can't stop crying. I feel so sad and lonely.",
    "I'm so sorry about your {}, that must hurt so much.",
    "Losing a {} is heartbreaking. How are you holding up today?",
    "It sounds like you loved that {} dearly. Sending you a big hug.",
)


def chats(count):
    """Their rows interleave, and from the seventh each repeats an earlier one."""
    return [
        {
            "conversation_id": f"chat-{number}",
            "turn_id": str(at + 1),
            "reply_to": "1" if at else None,
            "speaker": f"member_{at}",
            "text": text.format(PETS[number % len(PETS)]),
            "mine": number,
        }
        for at, text in enumerate(SAID)
        for number in range(count)
    ]


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_TURNS", 8)


def test_an_address_where_nothing_answers_is_refused(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = run("reply", "-", "-o", "out.csv", "--ray", address, input="text\nHello\n")
    assert done.returncode == 2
    assert done.stderr.startswith(f"empathkit: --ray {address}: nothing answers")


@pytest.mark.parametrize("address", ["", "auto", "127.0.0.1:port", "ray://127.0.0.1:1", ":6379"])
def test_what_is_not_an_address_is_refused(address):
    with pytest.raises(empathkit.EmpathkitError, match="give local, or the HOST:PORT"):
        empathkit.score(chats(1), ray=address)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "ray")
    with pytest.raises(empathkit.EmpathkitError, match=r"empathkit\[ray\]"):
        empathkit.score(chats(1), ray="local")


@pytest.mark.slow
def test_a_local_cluster_keeps_to_loopback_prints_nothing_and_ends(ray_folder, survey, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(chats(3)))
    command = [sys.executable, "-m", "empathkit", "score", "in.json", "--ray", "local"]
    titles, hosts, killed = {}, set(), False
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, cwd=tmp_path, **pipes) as running:
        while running.poll() is None:
            with suppress(psutil.NoSuchProcess):
                found, listening, reached = survey(running)
                titles |= found
                hosts |= listening | reached
                for process, title in found.items():
                    if (
                        "ray::MapBatches" in title and not killed
                    ):  # Ray has something to say of that
                        process.kill()
                        killed = True
                time.sleep(0.1)
        written = list(map(json.loads, running.stdout))
    assert killed and running.returncode == 0
    assert written == [row | {"source": "in.json"} for row in empathkit.score(chats(3))]
    assert any("MapWorker" in title for title in titles.values())
    assert not any("dashboard.py" in title for title in titles.values())
    assert hosts and all(host.is_loopback for host in hosts)
    _, left = psutil.wait_procs(titles, timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


@pytest.mark.slow
def test_a_corpus_has_the_same_files(cluster, run, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(chats(14)))
    assert run("corpus", "in.json", "-o", "spread", "--ray", cluster.address).returncode == 0
    build_corpus(tmp_path / "in.json", tmp_path / "plain", ReadOptions(), Listener())
    spread, plain = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("spread", "plain")
    )
    assert spread == plain


class Seeded(BaseHTTPRequestHandler):
    """An OpenAI-compatible server whose answer depends on all that it is sent."""

    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        pet = next(pet for pet in PETS if f"My {pet}".encode() in asked)
        feeling = ("painful", "lonely", "hard", "heavy")[json.loads(asked)["seed"] % 4]
        text = f"That sounds so {feeling} without your {pet}. What do you miss most?"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.mark.slow
def test_drafts_are_the_same(cluster):
    given = [*chats(4), {"conversation_id": "other", "speaker": "a", "text": "I want to die."}]
    with ThreadingHTTPServer(("127.0.0.1", 0), Seeded) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        spread, plain = (
            empathkit.reply(given, n=1, seed=1, generator=url, generator_model="any", ray=ray)
            for ray in (cluster.address, None)
        )
        server.shutdown()
    assert spread == plain
    assert [row["note"] for row in spread] == ["risk", None, None, None, None]


def test_a_model_folder_that_workers_lack_is_named(cluster, tmp_path):
    model = shutil.copytree(BUNDLED["fast"], tmp_path / "mine")
    with jobs.score(chats(1), ReadOptions(), Listener(), model=model, ray=cluster.address) as job:
        shutil.rmtree(model)  # this process has loaded it
        with pytest.raises(empathkit.EmpathkitError, match=r"mine: .* same path on every node"):
            list(job.rows)


@pytest.mark.slow
def test_the_input_is_read_as_it_is_needed_and_a_fault_does_not_quote_it(cluster):
    items = iter([*enumerate([["1"], ["2"], [], [SECRET], *[["3"]] * 1000])])
    with workers_at(cluster.address, Listener()) as workers:
        results = workers.map(partial(map, int), items)
        assert [next(results) for _ in range(3)] == [(0, [1]), (1, [2]), (2, [])]
        with pytest.raises(empathkit.EmpathkitError, match="on a worker: ValueError") as raised:
            next(results)
    assert SECRET not in str(raised.value)
    assert len(list(items)) > 950


def test_another_cluster_than_the_programs_own_is_refused(cluster):
    with pytest.raises(empathkit.EmpathkitError, match=f"address, {cluster.address}"):
        empathkit.score(chats(1), ray="local")


def test_no_row_is_lost_or_doubled_when_a_worker_and_then_a_node_die(
    cluster, survey, ray_folder, caplog
):
    given, rows = chats(120), []
    given.sort(key=lambda row: row["mine"])  # so that rows come as they are scored
    with jobs.score(given, ReadOptions(), Listener(), model="fast", ray=cluster.address) as job:
        rows += islice(job.rows, 16)
        titles, listening, _ = survey(psutil.Process())
        assert listening and all(host.is_loopback for host in listening)
        workers = [process for process, title in titles.items() if "MapWorker" in title]
        max(workers, key=psutil.Process.create_time).kill()
        rows += islice(job.rows, 200)
        assert "A worker stopped" in caplog.text
        cluster.remove_node(*cluster.worker_nodes)
        rows += job.rows
    assert rows == empathkit.score(given)
    logs = [path for path in Path(ray_folder).rglob("*") if path.is_file()]
    assert logs and not any(SECRET.encode() in path.read_bytes() for path in logs)
