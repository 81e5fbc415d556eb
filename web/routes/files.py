"""The dashboard's own files, and the chart library from its package."""

import gzip
import hashlib
import threading
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path, PurePath

from fastapi import APIRouter, Request, Response

from plywave.web.replies import RefusedError

router = APIRouter(include_in_schema=False)

# Python's own table follows the registry on Windows, where it is often wrong for scripts.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_TYPES[".svg"] = "image/svg+xml"
_packing = threading.Lock()


@router.api_route("/", methods=["GET", "HEAD"])
def page(request: Request) -> Response:
    return static("index.html", request)


@router.get("/static/{name:path}")
def static(name: str, request: Request) -> Response:
    if name not in _files():
        raise RefusedError(404, "there is no such file")
    with _packing:  # or each of a first crowd would pack the same file
        packed, tag = _packed(name)
    headers, kind = {"ETag": tag, "Vary": "Accept-Encoding"}, _TYPES[PurePath(name).suffix]
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(gzip.decompress(packed), headers=headers, media_type=kind)
    return Response(packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)


@cache
def _files() -> dict[str, Traversable]:
    """A request only picks from this table, so it can name no other file."""
    root = files("plywave.web") / "static"
    found = {one.name: one for one in root.iterdir()}
    found |= {f"js/{one.name}": one for one in (root / "js").iterdir()}
    if (plotly := find_spec("plotly")) and plotly.origin:
        found["plotly.js"] = Path(plotly.origin).with_name("package_data") / "plotly.min.js"
    return {name: one for name, one in found.items() if PurePath(name).suffix in _TYPES}


@cache
def _packed(name: str) -> tuple[bytes, str]:
    data = _files()[name].read_bytes()
    return gzip.compress(data, 4), f'W/"{hashlib.sha256(data).hexdigest()[:16]}"'
