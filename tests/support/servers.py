"""Throw-away servers and disks, for the chaos run and the tests. None listens beyond loopback."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Self, TypeVar

import psycopg
import redis

T = TypeVar("T")

TOKEN = "of-the-tests"  # that of a web server, unless its test chooses one


class MissingError(Exception):
    """This machine lacks what a check needs."""


def wait_for(condition: Callable[[], T], seconds: float = 60) -> T:
    """Poll until `condition` gives a true value. A costly one is asked less often."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.thread_time()
        if value := condition():
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting after {seconds} s")
        cost = time.thread_time() - began
        time.sleep(min(max(0.02, 15 * cost), 0.25))


def answers_http(port: int, path: str) -> bool:
    """Whether a server on loopback answers 200. A new httpx client would load every CA first."""
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, 5)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False


def find(program: str) -> str:
    """Debian keeps some servers off a user's PATH."""
    elsewhere = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    elsewhere += Path("/usr/sbin").glob(program)
    if found := shutil.which(program) or (elsewhere and str(elsewhere[-1])):
        return found
    raise MissingError(f"{program} is not on PATH")


def short_folder() -> Path:
    """A new folder whose path is short enough for a socket in it."""
    return Path(tempfile.mkdtemp(prefix="plywave-test-", dir="/tmp"))


def bearer(token: str = TOKEN) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class _Server:
    _process: subprocess.Popen[bytes]
    folder: Path

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(_Server):
    def __init__(
        self, program: str = "redis-server", password: str = "", options: Sequence[str] = ()
    ) -> None:
        server, self.folder = find(program), short_folder()
        path, self.snapshot = str(self.folder / "redis.sock"), self.folder / "dump.rdb"
        self.socket, self.url = path, f"unix://{path}"
        self.client = redis.Redis.from_url(self.url, password=password or None)
        self._command = [server, "--port", "0", "--unixsocket", path, "--save", ""]
        self._command += ["--requirepass", password, *options]

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for(self._answers, 20)

    @property
    def pid(self) -> int:
        return self._process.pid

    def stop(self) -> None:
        """As `kill -9` does."""
        self._process.kill()
        self._process.wait()
        self.client.close()

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError):
            return bool(self.client.ping())
        return False


class PostgreSQL(_Server):
    def __init__(self, password: str = "pg-secret", port: int | None = None) -> None:
        initdb, server = find("initdb"), find("postgres")
        self.folder, self.password, self._port = short_folder(), password, port or 5432
        self._command = [server, "-D", "data", "-F", "-k", str(self.folder), "-p", str(self._port)]
        self._command += ["-h", "127.0.0.1" if port else ""]
        self._user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # never as root
        (self.folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        options = ["-U", "plywave", "--pwfile", "password", "-A", "md5", "-E", "UTF8"]
        subprocess.run(
            [initdb, "-D", "data", "--no-sync", "--no-locale", *options],
            cwd=self.folder,
            user=self._user,
            check=True,
            capture_output=True,
        )

    def start(self) -> None:
        self._process = subprocess.Popen(
            self._command,
            cwd=self.folder,
            user=self._user,
            stderr=subprocess.DEVNULL,
        )
        wait_for(self._answers, 30)

    def stop(self) -> None:
        """As a crash does: the next start must recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, database: str) -> str:
        place = f"host={self.folder}&port={self._port}"
        return f"postgresql://plywave:{self.password}@/{database}?{place}"

    def new_database(self, name: str | None = None, encoding: str = "UTF8") -> str:
        name = name or f"jobs_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(
                f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0".encode()
            )
        return self.url(name)

    def _answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False


class ObjectServer(_Server):
    """MinIO, with one empty bucket."""

    def __init__(self) -> None:
        self.folder, self._port = short_folder(), free_port()
        (self.folder / "states").mkdir()
        self._command = [find("minio"), "server", str(self.folder), "--quiet"]
        self._command += ["--address", f"127.0.0.1:{self._port}"]
        self.settings = {
            "PLYWAVE_ARCHIVE_URL": "s3://states/plywave",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._port}",
            "AWS_ACCESS_KEY_ID": "plywave",
            "AWS_SECRET_ACCESS_KEY": "s3cret-key",
        }

    def start(self) -> None:
        own = {"MINIO_ROOT_USER": "plywave", "MINIO_ROOT_PASSWORD": "s3cret-key"}
        own |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "HOME": str(self.folder / ".home")}
        self._process = subprocess.Popen(
            self._command, env=own, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_for(lambda: answers_http(self._port, "/minio/health/cluster"))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


@contextmanager
def small_disk(folder: Path, megabytes: int) -> Iterator[None]:
    """A file system of its own, so that filling it harms nothing else. It needs root."""
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", str(folder)]
    if subprocess.run(mount, capture_output=True).returncode:
        raise MissingError("a small disk cannot be mounted; that needs root on Linux")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


@contextmanager
def filled(folder: Path) -> Iterator[None]:
    if not folder.is_mount():
        raise MissingError("only a small disk of our own is ever filled")
    filler = folder / "filler"
    with filler.open("wb", buffering=0) as file:
        for size in (2**22, 2**12):
            with suppress(OSError):
                while file.write(bytes(size)):
                    pass
    try:
        yield
    finally:
        filler.unlink()
