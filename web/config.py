"""Who may use a server, and its limits. This module is quick to import."""

import ipaddress
import os
import re
import socket
from dataclasses import dataclass, field
from typing import Any, Self

from plywave import settings
from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError, PlywaveError
from plywave.common.wording import quote
from plywave.limits import limit_columns

DEFAULT_PORT = 8700
MAX_BODY = 2**20
MAX_BATCH = 1000  # puzzles
MAX_PAGE = 1000  # solutions, or jobs in brief
MAX_WHOLE_JOBS = 100  # each has its levels, and a walk to its first solution
MAX_MOVES = 1_000_000  # in a page of solutions
MAX_WATCHERS = 1000


@dataclass(frozen=True)
class Config:
    host: str = "127.0.0.1"
    token: str = field(default="", repr=False)
    read_token: str = field(default="", repr=False)
    allowed_hosts: frozenset[str] = frozenset()
    max_queue: int = 10_000
    max_states: int = 10**10
    time_limit: float = 24 * 3600.0
    memory_limit: int | None = None  # else the scheduler's own default holds

    @classmethod
    def from_environment(cls, host: str) -> Self:
        names = re.findall(r"[^\s,]+", _setting("ALLOWED_HOSTS").lower())
        config = cls(
            host,
            settings.token("PLYWAVE_TOKEN"),
            settings.token("PLYWAVE_READ_TOKEN"),
            frozenset(name if name == "*" else _allowed_host(name) for name in names),
            _number("MAX_QUEUE") or cls.max_queue,
            _number("MAX_STATES") or cls.max_states,
            **_limit("MAX_TIME", "time_limit") | _limit("MAX_MEMORY", "memory"),
        )
        if not config.has_token and (names or not is_loopback(host)):
            asked = "PLYWAVE_ALLOWED_HOSTS" if is_loopback(host) else f"listening on {quote(host)}"
            raise InputError(
                f"{asked} lets other machines in, so it needs a token; "
                "set PLYWAVE_TOKEN to a long random word"
            )
        if config.token and config.token == config.read_token:
            raise InputError("PLYWAVE_READ_TOKEN must differ from PLYWAVE_TOKEN")
        return config

    @property
    def has_token(self) -> bool:
        return bool(self.token or self.read_token)

    def answers_to(self, name: str) -> bool:
        """Another site can point its own name at us, but not an address or one of these."""
        if is_loopback(name) or self.allowed_hosts & {name, "*"}:
            return True
        own = (self.host.lower(), socket.gethostname().lower())
        return not is_loopback(self.host) and (name in own or _address(name) is not None)


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or bool((found := _address(host)) and found.is_loopback)


def host_name(authority: str) -> str:
    """Without its port and brackets; empty if it is no host."""
    match = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", authority.lower())
    return match[1] or match[2] if match else ""


def listen(host: str, port: int) -> socket.socket:
    check_whole("the port", port, 0, 65535)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2 * MAX_WATCHERS)
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such address"
        raise PlywaveError(
            f"cannot listen on {quote(host)}, port {port}: {cause}; choose with --host and --port"
        ) from None
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(host: str, port: int) -> str:
    if (found := _address(host)) and found.is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _setting(name: str) -> str:
    return os.environ.get(f"PLYWAVE_{name}", "").strip()


def _allowed_host(given: str) -> str:
    if name := host_name(re.sub(r"^https?://|/$", "", given)):
        return name
    raise InputError(f"PLYWAVE_ALLOWED_HOSTS must list host names, not {quote(given)}")


def _number(name: str) -> int | None:
    if not (text := _setting(name)):
        return None
    digits = re.sub(r"[,_]", "", text)
    number = int(digits) if re.fullmatch(r"[0-9]{1,30}", digits) else text
    return check_whole(f"PLYWAVE_{name}", number, 1, MAX_NUMBER)


def _limit(name: str, option: str) -> dict[str, Any]:
    given: dict[str, Any] = dict.fromkeys(("max_states", "memory", "time_limit"))
    given[option] = _setting(name) or None
    try:
        return limit_columns(**given)
    except InputError as error:
        raise InputError(f"in PLYWAVE_{name}, {error}") from None
