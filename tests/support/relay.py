"""A TCP relay on loopback that can be slow, go silent, be cut or change its target."""

import socket
import threading
import time
from contextlib import suppress
from typing import Self

from support.servers import PostgreSQL


class Relay:
    """`target` is a port or a socket's path. A change of it holds for new connections."""

    def __init__(
        self, target: int | str, bytes_a_second: float | None = None, delay: float = 0
    ) -> None:
        self.target, self._rate, self._delay = target, bytes_a_second, delay
        self.is_cut = False  # then no new connection gets through
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._silent: set[socket.socket] = set()

    @classmethod
    def to_postgresql(cls, server: PostgreSQL, delay: float = 0) -> Self:
        return cls(f"{server.folder}/.s.PGSQL.5432", delay=delay)

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for one in (self._listener, *self._sockets):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def silence(self) -> None:
        """The connections so far stay open, but nothing more gets through them."""
        self._silent.update(self._sockets)

    def cut(self) -> None:
        self.is_cut = True
        self.silence()

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                target = ("127.0.0.1", self.target) if isinstance(self.target, int) else self.target
                server = socket.socket(
                    socket.AF_UNIX if isinstance(target, str) else socket.AF_INET
                )
                self._sockets += client, server
                if self.is_cut or server.connect_ex(target):
                    client.close()
                    continue
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                if source not in self._silent:
                    time.sleep(self._delay + (len(data) / self._rate if self._rate else 0))
                    sink.sendall(data)
        if source not in self._silent:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)


def through(port: int, database_url: str) -> str:
    """The URL of the same database, by way of a port on loopback."""
    return database_url.partition("?")[0].replace("@/", f"@127.0.0.1:{port}/")
