"""Put the routes together, and serve them."""

import socket
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from prometheus_client import CollectorRegistry
from starlette.types import ASGIApp

import plywave
from plywave.db.database import Database
from plywave.web.answered import Error
from plywave.web.config import Config
from plywave.web.feeds import Feeds
from plywave.web.guard import Guard
from plywave.web.metrics import ServiceFigures, Timing
from plywave.web.replies import Json, explain_errors
from plywave.web.routes import answers, batches, dashboard, files, jobs, records, service

_GRACE_SECONDS = 3


def create_app(config: Config, database: Database, feeds: Feeds) -> ASGIApp:
    app = FastAPI(
        title="plywave",
        version=plywave.__version__,
        summary="Submit puzzle jobs, watch them, and query their solutions.",
        docs_url=None,  # both of these pages load scripts from elsewhere
        redoc_url=None,
        default_response_class=Json,
        generate_unique_id_function=lambda route: route.name,
    )
    registry = CollectorRegistry()
    registry.register(ServiceFigures(database, feeds))
    app.state.config, app.state.database = config, database
    app.state.feeds, app.state.metrics = feeds, registry
    errors: Any = {"4XX": {"model": Error, "description": "Refused"}}
    errors["5XX"] = {"model": Error, "description": "A part is down, or stored data is damaged"}
    bearer = Depends(HTTPBearer(auto_error=False))  # only for OpenAPI: the guard checks it
    for module in (jobs, answers, batches, service, records, dashboard):
        app.include_router(module.router, responses=errors, dependencies=[bearer])
    app.include_router(service.open_router)
    app.include_router(files.router)
    explain_errors(app)
    return Timing(Guard(app, config), registry)


class Server(uvicorn.Server):
    def __init__(self, config: Config, database: Database) -> None:
        self._feeds = Feeds(database)
        super().__init__(
            uvicorn.Config(
                create_app(config, database, self._feeds),
                log_config=None,
                access_log=False,
                server_header=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._feeds.close()
        await super().shutdown(sockets)
