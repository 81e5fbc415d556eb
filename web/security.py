"""What every request must pass before a route sees it."""

import re
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plywave.common.wording import quote
from plywave.web.config import MAX_BODY, Config, host_name
from plywave.web.replies import RefusedError, refusal

_OPEN = re.compile(r"/|/healthz|/openapi\.json|/static/.*")
# These change nothing and start no search, though they are POSTs.
_ONLY_ASKS = re.compile(r"/api/(jobs/\d+/hint|dashboard/(preview|text|jobs/\d+/(play|refusal)))")
_TAKES_BYTES = "/api/dashboard/text"
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "style-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class Guard:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app, self._config = app, config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        headers, app = Headers(scope=scope), self._app
        try:
            self._check_site(scope, headers)
            scope["may_change"] = self._check_token(scope, headers)
            receive = await _with_whole_body(scope["path"], headers, receive)
        except RefusedError as error:
            app = refusal(error.status, error)
        await app(scope, receive, send_guarded)

    def _check_site(self, scope: Scope, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._config.answers_to(host_name(host)):
            advice = "its operator can add that name to PLYWAVE_ALLOWED_HOSTS"
            raise RefusedError(403, f"this server does not answer to {quote(host)}; {advice}")
        if origin is None:
            follows_a_link = (scope["method"], headers.get("sec-fetch-mode")) == ("GET", "navigate")
            is_ours = follows_a_link or not headers.get("sec-fetch-site", "").endswith("-site")
        else:
            is_ours = self._is_our_page(origin, host, headers.get("sec-fetch-site"))
        if not is_ours:
            raise RefusedError(403, "a page of another site may not use this server")

    def _is_our_page(self, origin: str, host: str, browsers_word: str | None) -> bool:
        """Whether a request's origin is this server's own dashboard.

        A proxy may drop the port from the host, or give our own address in its place.
        """
        theirs, ours = origin.lower().partition("://")[2], {host, *self._config.allowed_hosts}
        if browsers_word == "same-origin" or theirs in ours - {"", "*"}:
            return True
        # Browsers keep silent only on plain HTTP beyond loopback, where a page needs the token too.
        return browsers_word is None and host_name(theirs) in ours - {""}

    def _check_token(self, scope: Scope, headers: Headers) -> bool:
        """Whether the caller may change anything."""
        config, only_looks = self._config, scope["method"] in ("GET", "HEAD")
        scheme, _, given = headers.get("authorization", "").partition(" ")

        def matches(token: str) -> bool:
            is_given = bool(token) and scheme.lower() == "bearer"
            return is_given and compare_digest(given.strip().encode(), token.encode())

        if matches(config.token):
            return True
        if not (matches(config.read_token) or (only_looks and _OPEN.fullmatch(scope["path"]))):
            trouble = "the token is not this server's" if scheme else "this server needs a token"
            advice = "give it in PLYWAVE_TOKEN, or as a bearer token"
            raise RefusedError(401, f"{trouble}; {advice}. Its owner gets it from 'plywave token'")
        if not (only_looks or _ONLY_ASKS.fullmatch(scope["path"])):
            raise RefusedError(403, "this token may look, but not change anything")
        return False


async def _with_whole_body(path: str, headers: Headers, receive: Receive) -> Receive:
    too_large = RefusedError(413, f"the body is too large; the limit is {MAX_BODY >> 20} MiB")
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MAX_BODY:
            raise too_large
    what, kind = ("bytes", "octet-stream") if path == _TAKES_BYTES else ("JSON", "json")
    if body and not headers.get("content-type", "").lower().startswith(f"application/{kind}"):
        raise RefusedError(
            415, f"a body must be {what}, sent with Content-Type: application/{kind}"
        )
    waiting = [{**message, "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
