import asyncio
import gzip
import io
import os
import socket
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from starlette.exceptions import HTTPException

from empathkit.server import files
from empathkit.server.work import TooLargeError, WorkerError
from empathkit.server.workers import Queue, Subprocess

JSON = {"content-type": "application/json"}
HELLO = {"messages": [{"text": "Hello"}]}
LONG_UPLOAD = {"files": ("long.csv", "text\n" + "I feel awful about all of it.\n" * 100_000)}


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def is_busy(answer):
    return answer.status_code == 503 and int(answer.headers["retry-after"]) > 0


def upload_folders():
    return set(files.working_folder().glob("empathkit-*/upload"))


def test_bodies_are_limited_whether_or_not_they_declare_a_length(limited):
    client = limited(json_bytes=1000, upload_bytes=2000, bytes_in_flight=2500, body_seconds=0.2)
    for body in (b" " * 1001, iter([b" " * 600] * 2)):
        answer = client.post("/api/score", content=body, headers=JSON)
        assert (answer.status_code, "1,000 bytes" in answer.text) == (413, True)
    assert client.post("/api/files/score", files={"files": b"x" * 2000}).status_code == 413
    assert is_busy(client.post("/api/files/score", files={"files": b"x" * 1600}))
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled:
        stalled.sendall(b"POST /api/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 408"
    assert client.post("/api/score", json=HELLO).status_code == 200


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, partial(zipped, "a.csv"), lambda text: zipped("a.csv.gz", gzip.compress(text))],
)
def test_what_an_archive_unpacks_to_is_counted(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "_limit_this_process", lambda most: None)
    read = partial(files.read_files, lambda names: names, [("a", pack(b"text\n" * 2000))])
    assert read(tmp_path / "fits", 10_000) == ["a"]
    with pytest.raises(TooLargeError, match="unpacks to over 9,999 bytes"):
        read(tmp_path / "over", 9_999)
    assert not any((tmp_path / name).exists() for name in ("fits", "over"))


def test_too_many_turns_are_refused(limited):
    answer = limited(turns=10).post("/api/files/score", files=LONG_UPLOAD)
    assert (answer.status_code, "over 10 turns" in answer.text) == (413, True)


def test_live_conversations_are_limited_in_number_length_and_size(limited):
    client = limited(conversations=1, conversation_turns=2, live_characters=3500)
    path = f"/api/conversations/{client.post('/api/conversations').json()['conversation_id']}"
    assert is_busy(client.post("/api/conversations"))
    add = partial(client.post, f"{path}/messages")
    assert add(json={"text": "a" * 40_001}).status_code == 422
    assert is_busy(add(json={"text": "a" * 3000}))
    assert [add(json={"text": "hi"}).status_code for _ in range(3)] == [201, 201, 409]
    client.delete(path)
    assert client.post("/api/conversations").status_code == 201


def test_an_idle_conversation_is_dropped(limited, eventually):
    client = limited(conversations=1, idle_seconds=0.1)
    path = f"/api/conversations/{client.post('/api/conversations').json()['conversation_id']}"
    eventually(lambda: client.post("/api/conversations").status_code == 201)
    assert "idle" in client.get(path).json()["detail"]


def test_a_slow_draft_blocks_no_scoring_and_a_full_queue_says_so(limited, monkeypatch):
    started, released = threading.Event(), threading.Event()

    async def slowly(self, work):
        started.set()
        await asyncio.to_thread(released.wait)
        return b"{}"

    monkeypatch.setattr(Subprocess, "_ask", slowly)
    client = limited(draft_queue=1)
    with ThreadPoolExecutor() as pool:
        draft = pool.submit(client.post, "/api/reply", json=HELLO)
        started.wait(30)
        refused, scored = (client.post(f"/api/{verb}", json=HELLO) for verb in ("reply", "score"))
        released.set()
    assert (is_busy(refused), scored.status_code, draft.result().status_code) == (True, 200, 200)


def test_a_worker_that_fails_hangs_or_dies_is_replaced():
    async def ask():
        worker = Subprocess(Queue("tests", 1, 1), seconds=60, keep=True)
        with pytest.raises(WorkerError, match="ValueError") as failed:
            await worker.run(partial(int, "a secret"))
        assert "secret" not in str(failed.value)
        first = await worker.run(os.getpid)
        with pytest.raises(HTTPException, match="worker stopped"):
            await worker.run(partial(os._exit, 1))
        assert await worker.run(os.getpid) != first
        worker._seconds = 0.1
        with pytest.raises(TooLargeError, match="It took over"):
            await worker.run(partial(time.sleep, 60))

    with ThreadPoolExecutor() as pool:  # a browser's event loop may be running on this thread
        pool.submit(asyncio.run, ask()).result()


@pytest.mark.skipif(files.working_folder() != files.MEMORY, reason="needs a roomy /dev/shm")
def test_an_upload_never_reaches_the_disk_and_ctrl_c_clears_it_away(serve, tmp_path, eventually):
    def open_files():
        pid = client.process.pid
        workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        links = [link for each in workers for link in Path(f"/proc/{each}/fd").iterdir()]
        return [os.path.realpath(link) for link in links]

    # Past the sizes at which an upload and the store would each go to a temporary file.
    upload = {"files": ("long.csv", "text\n" + ("I feel awful. " * 100 + "\n") * 10_000)}
    before, untouched = upload_folders(), tmp_path.stat().st_mtime_ns
    with ThreadPoolExecutor() as pool, serve(TMPDIR=str(tmp_path)) as client:
        pool.submit(client.post, "/api/files/score", files=upload)
        stores = "/dev/shm/etilqs", "/dev/shm/#"  # as SQLite names them, by its version
        eventually(lambda: any(name.startswith(stores) for name in open_files()))
        assert len(upload_folders() - before) == 1
    assert upload_folders() <= before
    assert tmp_path.stat().st_mtime_ns == untouched


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_small_parquet_file_cannot_fill_the_memory(limited):
    one_value = pa.DictionaryArray.from_arrays(pa.array([0] * 2000), ["sad " * 5000])
    pq.write_table(pa.table({"text": one_value}), packed := io.BytesIO())
    client = limited(unpacked_bytes=100_000)
    answer = client.post("/api/files/score", files={"files": packed.getvalue()})
    assert (answer.status_code, "unpacks to over 100,000 bytes" in answer.text) == (413, True)
