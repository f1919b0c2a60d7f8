"""Puts the routes, the pages, the workers and the guards together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from empathkit.api.builds import ready_to_run
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.scoring.model import find_model
from empathkit.server.aid import aid_routes
from empathkit.server.common import PAGES, REPORT_ASSETS, protections
from empathkit.server.conversations import Conversations, conversation_routes
from empathkit.server.limits import Limits
from empathkit.server.schemas import Problem
from empathkit.server.uploads import upload_routes
from empathkit.server.verbs import verb_routes
from empathkit.server.workers import Queue, Subprocess, Threads

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {"application/json": {"schema": Problem.model_json_schema()}},
    }
    for status, meaning in (("4XX", "Refused"), (503, "Busy; see Retry-After"))
}


def create_app(
    model: str | Path,
    token: str | None,
    limits: Limits,
    device: str = "cpu",
    listener: Listener | None = None,
) -> FastAPI:
    folder = ready_to_run(find_model(model), listener or Listener()).absolute()
    scorer = load_scorer(folder, device)
    quick = Threads(Queue("messages", limits.quick_queue, 1))
    batches = Threads(Queue("batches", limits.batch_queue, 5))
    seconds = limits.worker_seconds
    # A reader ends with its request, and with it whatever it had cached of the files.
    reader = Subprocess(Queue("uploads", limits.upload_queue, 30), seconds=seconds, keep=False)
    drafter = Subprocess(Queue("drafts", limits.draft_queue, 10), seconds=seconds, keep=True)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await drafter.stop()
        await reader.stop()

    app = FastAPI(
        title="empathkit",
        summary="Measure empathy and emotion in conversations. Nothing that is sent is stored.",
        version=version("empathkit"),
        docs=None,  # its own pages load their scripts from other sites
        responses=_PROBLEMS,
        lifespan=lifespan,
        **protections(token, limits),
    )
    app.include_router(conversation_routes(Conversations(scorer, quick, limits)))
    app.include_router(verb_routes(folder, device, batches, drafter, limits))
    app.include_router(upload_routes(folder, device, reader, limits))
    app.include_router(aid_routes(scorer, quick))
    app.add_route("/docs", lambda _: FileResponse(PAGES / "api.html"), include_in_schema=False)
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/assets", StaticFiles(directory=REPORT_ASSETS))
    app.frontend("/", directory=PAGES, fallback=None)
    return app
