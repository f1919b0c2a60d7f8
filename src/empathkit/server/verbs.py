"""The verbs' routes, for messages given as JSON."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from empathkit.api import jobs
from empathkit.api.comparing import compare_job
from empathkit.api.extras import require_extra
from empathkit.api.replying import ReplyOptions
from empathkit.api.summaries import speakers_job, threads_job
from empathkit.errors import EmpathkitError
from empathkit.server import schemas, work
from empathkit.server.limits import Limits
from empathkit.server.workers import Subprocess, Threads, while_wanted

JSON = "application/json"


def verb_routes(
    model: Path, device: str, workers: Threads, drafter: Subprocess, limits: Limits
) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["Messages"])

    async def run(
        request: Request, task: Callable[..., bytes], *data: Any, **options: Any
    ) -> bytes:
        watch = work.Watch(limits.turns)
        task = partial(task, *data, listener=watch, model=model, device=device, **options)
        try:
            return await while_wanted(request, workers.run(task))
        finally:
            watch.abandoned = True

    async def rows(request: Request, *given: Any, **options: Any) -> Response:
        return Response(await run(request, work.rows, *given, **options), media_type=JSON)

    @routes.post("/score", response_model=schemas.Turns)
    async def score(request: Request, body: schemas.Batch) -> Response:
        """A row per turn."""
        return await rows(request, jobs.score, body.messages, reading=body.reading())

    @routes.post("/threads", response_model=schemas.Threads)
    async def threads(request: Request, body: schemas.Batch) -> Response:
        """A row per conversation, most urgent first."""
        return await rows(request, threads_job, body.messages, reading=body.reading())

    @routes.post("/speakers", response_model=schemas.Speakers)
    async def speakers(request: Request, body: schemas.SpeakersBatch) -> Response:
        """A row per speaker."""
        options = {"reading": body.reading(), "across_conversations": body.across_conversations}
        return await rows(request, speakers_job, body.messages, **options)

    @routes.post("/compare", response_model=schemas.Comparison)
    async def compare(request: Request, body: schemas.Sides) -> Response:
        """A row per measure, with B minus A."""
        options = {"reading": body.reading(), "speaker": body.speaker, "seed": body.seed}
        return await rows(request, compare_job, body.a, body.b, **options)

    @routes.post("/report", response_class=HTMLResponse)
    async def report(request: Request, body: schemas.ReportBatch) -> Response:
        """One HTML file that works offline."""
        options = {"reading": body.reading(), "anonymise": body.anonymise}
        return HTMLResponse(await run(request, work.report, body.messages, **options))

    @routes.post("/reply", response_model=schemas.Drafts)
    async def reply(request: Request, body: schemas.ReplyBatch) -> Response:
        """A row per draft, for a person to send. The first use fetches and builds a model."""
        try:
            require_extra("reply")
        except EmpathkitError as error:
            raise HTTPException(501, str(error)) from None
        options = ReplyOptions(
            n=body.n,
            conversation=None if body.conversation is None else str(body.conversation),
            to=None if body.to is None else str(body.to),
            speaker=body.speaker,
            sensibility=body.sensibility,
            seed=body.seed,
            limit=body.limit,
            device=device,
        )
        task = partial(
            work.rows,
            jobs.reply,
            body.messages,
            reading=body.reading(),
            listener=work.Watch(limits.turns),
            options=options,
        )
        return Response(await while_wanted(request, drafter.run(task)), media_type=JSON)

    return routes
