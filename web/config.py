"""Who may use a server, and its limits. This module is quick to import."""

import ipaddress
import os
import re
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError, PlywaveError
from plywave.common.settings import Settings, check_token
from plywave.common.units import check_size, check_time
from plywave.common.wording import quote
from plywave.web.tokens import server_token

DEFAULT_PORT = 8700
MAX_BODY = 2**20
MAX_BATCH = 1000  # puzzles
MAX_PAGE = 1000  # solutions, or jobs in brief
MAX_WHOLE_JOBS = 100  # each has its levels, and a walk to its first solution
MAX_MOVES = 1_000_000  # in a page of solutions
MAX_WATCHERS = 1000
CAP_SETTINGS = {
    "max_states": "PLYWAVE_MAX_STATES",
    "time_limit": "PLYWAVE_MAX_TIME",
    "memory": "PLYWAVE_MAX_MEMORY",
}


@dataclass(frozen=True)
class Config:
    host: str
    token: str = field(repr=False)
    read_token: str = field(repr=False)
    allowed_hosts: frozenset[str]
    max_queue: int
    limits: Mapping[str, Any]  # the most that a job may ask for, by option

    @classmethod
    def from_settings(cls, settings: Settings, host: str) -> Self:
        if not host.strip():  # a socket would take it for every address
            raise InputError("--host is empty; give an address, such as 127.0.0.1")
        names = re.findall(r"[^\s,]+", settings.allowed_hosts.lower())
        config = cls(
            host,
            token=server_token(settings),
            read_token=check_token("PLYWAVE_READ_TOKEN", settings.read_token),
            allowed_hosts=frozenset(name if name == "*" else _allowed_host(name) for name in names),
            max_queue=_number("PLYWAVE_MAX_QUEUE", settings.max_queue),
            limits={
                "max_states": _number(CAP_SETTINGS["max_states"], settings.max_states),
                "time_limit": _limit(CAP_SETTINGS["time_limit"], settings.max_time, check_time),
                "memory": _limit(CAP_SETTINGS["memory"], settings.max_memory, check_size),
            },
        )
        if config.token == config.read_token:
            raise InputError("PLYWAVE_READ_TOKEN must differ from PLYWAVE_TOKEN")
        return config

    def answers_to(self, name: str) -> bool:
        """Whether the server answers requests for this host name.

        Another site can point a name of its own at us, but not an address or one of our names.
        """
        if is_loopback(name) or self.allowed_hosts & {name, "*"}:
            return True
        own = (self.host.lower(), socket.gethostname().lower())
        return not is_loopback(self.host) and (name in own or _address(name) is not None)


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or bool((found := _address(host)) and found.is_loopback)


def host_name(authority: str) -> str:
    """The host without its port and brackets; empty if it is no host."""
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


def _allowed_host(given: str) -> str:
    if name := host_name(re.sub(r"^https?://|/$", "", given)):
        return name
    raise InputError(f"PLYWAVE_ALLOWED_HOSTS must list host names, not {quote(given)}")


def _number(name: str, text: str) -> int:
    digits = re.sub(r"[,_]", "", text.strip())
    number = int(digits) if re.fullmatch(r"[0-9]{1,30}", digits) else text.strip()
    return check_whole(name, number, 1, MAX_NUMBER)


def _limit(name: str, text: str, check: Callable[[str], float]) -> float | None:
    try:
        return check(text.strip()) if text else None
    except InputError as error:
        raise InputError(f"in {name}, {error}") from None
