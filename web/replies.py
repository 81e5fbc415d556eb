"""Answers in JSON, and every error in one shape: {"error": message, "code": word, ...}."""

import json
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from plywave.common.errors import InputError, NoSuchJobError, PlywaveError
from plywave.common.phrases import first_mentioned, parts_of, phrase_of
from plywave.common.wording import quote
from plywave.db.errors import (
    DatabaseUnavailableError,
)
from plywave.store.errors import LostDataError, StoreError

CODES = {
    400: "bad_input",
    401: "no_token",
    403: "forbidden",
    404: "not_found",
    405: "not_found",
    409: "conflict",
    413: "too_large",
    415: "bad_input",
    422: "bad_input",
    429: "busy",
    500: "internal",
    503: "unavailable",
}
DIGITS = r"^[0-9]+$"
_CLIENT_LEFT = 499  # as nginx has it; only the metrics see this
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encoded(content)


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def encoded(content: Any) -> bytes:
    """JSON in ASCII and on one line, whatever a user's text holds."""
    return json.dumps(content, separators=(",", ":")).encode()


def refusal(status: int, why: str | Exception, code: str | None = None) -> Json:
    return Json({**error_json(why), "code": code or CODES[status]}, status, _HEADERS.get(status))


def error_json(why: str | Exception) -> dict[str, Any]:
    """An error in the command line's words, and what another interface needs to word it."""
    message = why if isinstance(why, str) else phrase_of(why)
    field = why.field if isinstance(why, InputError) else None
    return {
        "error": message,
        "field": field or first_mentioned(message, "option"),
        "place": first_mentioned(message, "place"),
        "parts": parts_of(message),
    }


def explain_errors(app: FastAPI) -> None:
    for kind in (
        RefusedError,
        PlywaveError,
        ClientDisconnect,
        HTTPException,
        RequestValidationError,
        Exception,
    ):
        app.add_exception_handler(kind, _explained)


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CLIENT_LEFT)
    if isinstance(error, RefusedError):
        return refusal(error.status, error)
    if isinstance(error, NoSuchJobError):
        return refusal(404, error.cause, "no_such_job")
    if isinstance(error, InputError):
        return refusal(422, error)
    if isinstance(error, RequestValidationError):
        return refusal(422, _first_fault(error))
    if isinstance(error, HTTPException):
        reply = refusal(error.status_code, f"{error.detail.lower()}; /openapi.json lists the API")
        reply.headers.update(error.headers or {})
        return reply
    if isinstance(error, LostDataError) or isinstance(error.__cause__, LostDataError):
        return refusal(500, error, "damaged")
    if isinstance(error, DatabaseUnavailableError | StoreError):
        return refusal(503, error)
    is_ours = isinstance(error, PlywaveError)
    return refusal(500, error if is_ours else "internal error; the server's log has the cause")


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    part, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return (
            f"the body is not valid JSON, at character {path[0]}: {fault['ctx']['error'].lower()}"
        )
    if not path:
        return 'the body must be a JSON object, such as {"puzzle": "klotski"}'
    if fault["type"] == "extra_forbidden":
        return f"unknown {'option' if part == 'body' else 'parameter'} {quote(path[0])}"
    if fault["type"] == "string_pattern_mismatch":
        form = "a whole number, in digits" if fault["ctx"]["pattern"] == DIGITS else "a valid id"
        return f"{quote(path[0])} in the {part} must be {form}, not {quote(fault['input'])}"
    return f"{quote(path[0])} in the {part}: {fault['msg'][0].lower()}{fault['msg'][1:]}"
