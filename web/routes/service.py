"""What the service offers, and how it is."""

from dataclasses import asdict
from functools import cache

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from plywave.common.status import ACTIVE, RESTING
from plywave.common.version import VERSION
from plywave.formats import listing
from plywave.web import config
from plywave.web.lanes import TheLanes
from plywave.web.metrics import ServiceFigures
from plywave.web.replies import Json
from plywave.web.schemas import responses
from plywave.web.schemas.requests import TheClient, TheConfig
from plywave.web.schemas.responses import shaped
from plywave.worker.protocol.status import Worker

router = APIRouter(tags=["service"])
open_router = APIRouter(tags=["service"])
catalogue = cache(listing.entries)


class Metrics(Response):
    media_type = "text/plain"


@router.get("/api/puzzles", **shaped(list[responses.Puzzle]))
def puzzles() -> Json:
    """The catalogue."""
    return Json([entry._asdict() for entry in catalogue()])


@router.get("/api/workers", **shaped(list[Worker]))
def workers(client: TheClient) -> Json:
    return Json([asdict(worker) for worker in client.workers()])


@router.get("/api/service", **shaped(responses.Service))
def service(request: Request, own: TheConfig, client: TheClient) -> Json:
    """The queue, the limits, and whether the caller may only look."""
    limits = {
        "queue": own.max_queue,
        "states": own.limits["max_states"],
        "seconds": own.limits["time_limit"],
    }
    limits |= {"body": config.MAX_BODY, "batch": config.MAX_BATCH, "page": config.MAX_PAGE}
    return Json(
        {
            "version": VERSION,
            "scheduler": client.has_scheduler(),
            "queue": client.jobs.count_by_status(ACTIVE + RESTING),
            "read_only": not request.scope["may_change"],
            "limits": {**limits, "memory": own.limits["memory"]},
        }
    )


@router.get("/metrics", response_class=Metrics)
async def metrics(request: Request, lanes: TheLanes) -> Response:
    """The service's figures, for Prometheus."""
    state = request.app.state
    figures = ServiceFigures(await state.monitor.look(), state.client.jobs, state.streams.watchers)
    text = await lanes.run(lambda: generate_latest(figures) + generate_latest(state.metrics))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@open_router.api_route("/openapi.json", methods=["GET", "HEAD"], include_in_schema=False)
async def openapi(request: Request, lanes: TheLanes) -> Json:
    """The OpenAPI schema. FastAPI's own route would hold up the event loop for a second."""
    return await lanes.run(lambda: Json(request.app.openapi()))


@open_router.head("/healthz", include_in_schema=False)
@open_router.get(
    "/healthz", **shaped(responses.Health), responses={503: {"model": responses.Health}}
)
async def healthz(request: Request) -> Json:
    """Whether each part of the service is well. It needs no token, and so names no address."""
    parts = (await request.app.state.monitor.look()).parts
    is_well = set(parts.values()) == {"ok"}
    return Json({"status": "ok" if is_well else "down", "parts": parts}, 200 if is_well else 503)
