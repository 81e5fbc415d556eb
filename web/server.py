"""Put the routes together, and serve them."""

import math
import socket
from typing import Any
from urllib.parse import quote

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBearer
from prometheus_client import CollectorRegistry
from starlette.types import ASGIApp, Receive, Scope, Send

from plywave.client.local import LocalClient
from plywave.common.version import VERSION
from plywave.web.config import Config
from plywave.web.events import EventStreams
from plywave.web.health import Monitor
from plywave.web.lanes import Lane, new_lanes
from plywave.web.metrics import Timing
from plywave.web.replies import Json, explain_errors
from plywave.web.routes import batches, files, jobs, records, service, solutions
from plywave.web.routes.dashboard import (
    boards,
    form,
    job,
    job_list,
    options,
    outlook,
    play,
    results,
)
from plywave.web.schemas.responses import Error
from plywave.web.security import Guard

_GRACE_SECONDS = 3


def create_app(config: Config, client: LocalClient, streams: EventStreams) -> ASGIApp:
    app = FastAPI(
        title="plywave",
        version=VERSION,
        summary="Submit puzzle jobs, watch them, and query their solutions.",
        openapi_url=None,  # we serve it ourselves, and not its pages, which load others' scripts
        # A proxy may serve us under any path and port, so every address that we give is relative.
        servers=[{"url": "."}],
        redirect_slashes=False,
        default_response_class=Json,
        generate_unique_id_function=lambda route: route.name,
    )
    registry = CollectorRegistry()
    app.state.config, app.state.client = config, client
    app.state.streams, app.state.metrics = streams, registry
    app.state.monitor, app.state.lanes = Monitor(client), new_lanes()
    app.state.estimates = Lane(1, cpu_seconds=math.inf)
    errors: Any = {"4XX": {"model": Error, "description": "Refused"}}
    errors["5XX"] = {"model": Error, "description": "A part is down, or stored data is damaged"}
    bearer = Depends(HTTPBearer(auto_error=False))  # only for OpenAPI: the guard checks it
    for module in (jobs, solutions, batches, service, records):
        app.include_router(module.router, responses=errors, dependencies=[bearer])
    for module in (options, form, job_list, job, outlook, results, play, boards):
        app.include_router(
            module.router,
            prefix="/api/dashboard",
            tags=["dashboard"],
            responses=errors,
            dependencies=[bearer],
        )
    app.include_router(service.open_router)
    app.include_router(files.router)
    explain_errors(app)
    return Timing(Guard(_without_last_slash(app), config), registry)


def _without_last_slash(app: ASGIApp) -> ASGIApp:
    async def redirect(scope: Scope, receive: Receive, send: Send) -> None:
        path, query = scope["path"].rstrip("/"), scope["query_string"].decode("latin-1")
        if path and (slashes := len(scope["path"]) - len(path)):
            place = (
                "../" * slashes + quote(path.rpartition("/")[2]) + (f"?{query}" if query else "")
            )
            await RedirectResponse(place)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return redirect


class Server(uvicorn.Server):
    def __init__(self, config: Config, client: LocalClient) -> None:
        self._streams = EventStreams(client)
        super().__init__(
            uvicorn.Config(
                create_app(config, client, self._streams),
                log_config=None,
                access_log=False,
                server_header=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.close()
        await super().shutdown(sockets)
