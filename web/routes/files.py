"""The dashboard's page, scripts and style sheets."""

from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

# An editable install is a tree of links. A name that leads out of the folder is still refused.
_FILES = StaticFiles(packages=[("plywave.web", "static")], follow_symlink=True)
# StaticFiles guesses types from the registry on Windows, where they are often wrong.
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    return await static("index.html", request)


@router.api_route("/static/{name:path}", methods=["GET", "HEAD"])
async def static(name: str, request: Request) -> Response:
    response = await _FILES.get_response(name, request.scope)
    if media_type := _MEDIA_TYPES.get(PurePath(name).suffix):
        response.headers["Content-Type"] = media_type
    return response
