"""The verbs' routes, for uploaded files of any format."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response, UploadFile
from fastapi.responses import HTMLResponse
from starlette.formparsers import MultiPartParser

from empathkit.api import jobs
from empathkit.api.summaries import speakers_job, threads_job
from empathkit.server import schemas, work
from empathkit.server.bodies import FILES
from empathkit.server.files import read_files, working_folder
from empathkit.server.limits import Limits
from empathkit.server.verbs import JSON
from empathkit.server.workers import Subprocess, while_wanted

MultiPartParser.spool_max_size = 0  # never: by default, an upload goes to disk at 1 MB

Options = Annotated[schemas.FileOptions, Query()]


def upload_routes(model: Path, device: str, reader: Subprocess, limits: Limits) -> APIRouter:
    routes = APIRouter(prefix=FILES, tags=["Files"])

    async def run(
        request: Request, files: list[UploadFile], given: Options, task: Callable[..., bytes]
    ) -> bytes:
        own = given.model_dump(exclude=set(schemas.FileOptions.model_fields))
        watch = work.Watch(limits.turns)
        task = partial(
            task, reading=given.reading(), listener=watch, model=model, device=device, **own
        )
        contents = [(file.filename or "", await file.read()) for file in files]
        folder = Path(tempfile.mkdtemp(prefix="empathkit-", dir=working_folder()))
        try:
            reading = partial(read_files, task, contents, folder, limits.unpacked_bytes)
            return await while_wanted(request, reader.run(reading))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    async def rows(request: Request, files: list[UploadFile], given: Options, job: Any) -> Response:
        return Response(await run(request, files, given, partial(work.rows, job)), media_type=JSON)

    @routes.post("/score", response_model=schemas.Turns)
    async def score_files(request: Request, files: list[UploadFile], given: Options) -> Response:
        """A row per turn."""
        return await rows(request, files, given, jobs.score)

    @routes.post("/threads", response_model=schemas.Threads)
    async def threads_of_files(
        request: Request, files: list[UploadFile], given: Options
    ) -> Response:
        """A row per conversation, most urgent first."""
        return await rows(request, files, given, threads_job)

    @routes.post("/speakers", response_model=schemas.Speakers)
    async def speakers_of_files(
        request: Request,
        files: list[UploadFile],
        given: Annotated[schemas.SpeakersFileOptions, Query()],
    ) -> Response:
        """A row per speaker."""
        return await rows(request, files, given, speakers_job)

    @routes.post("/report", response_class=HTMLResponse, responses={200: {"content": {JSON: {}}}})
    async def report_on_files(
        request: Request,
        files: list[UploadFile],
        given: Annotated[schemas.ReportFileOptions, Query()],
    ) -> Response:
        """One HTML file that works offline."""
        answer = await run(request, files, given, work.report)
        return Response(answer, media_type=JSON if given.with_notices else "text/html")

    return routes
