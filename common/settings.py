"""Every PLYWAVE_* variable. Reading them opens nothing and creates nothing.

A value is checked where it is used, so that a wrong setting for a server stops no other command.
"""

import os
from pathlib import Path

import msgspec
from platformdirs import user_cache_path, user_data_path

from plywave.common.errors import InputError

DEFAULT_REDIS_PREFIX = "plywave:"


class Settings(msgspec.Struct, frozen=True, rename=lambda name: f"PLYWAVE_{name.upper()}"):
    home: str = ""
    puzzle_path: str = ""
    url: str = ""  # of a server, which then stands for the database and Redis
    token: str = ""
    database_url: str = ""
    redis_url: str = ""
    redis_prefix: str = DEFAULT_REDIS_PREFIX
    redis_shards: str = ""
    archive_url: str = ""
    archive_credentials: str = "keys"
    worker_cache: str = ""
    log_level: str = "info"
    log_format: str = ""
    # Only for a web server:
    read_token: str = ""
    allowed_hosts: str = ""
    max_queue: str = "10,000"
    max_states: str = "10,000,000,000"
    max_time: str = "24h"
    max_memory: str = ""

    def __repr__(self) -> str:
        return "<Settings>"  # they hold passwords

    @property
    def home_folder(self) -> Path:
        if self.home:
            return Path(self.home).expanduser().absolute()
        return user_data_path("plywave", False)

    @property
    def database_file(self) -> Path:
        """The home's own database, which is used unless a URL names another."""
        return self.home_folder / "plywave.db"

    @property
    def token_file(self) -> Path:
        """The file with the access token of a server that is given none."""
        return self.home_folder / "server-token"

    @property
    def scratch_folder(self) -> Path:
        """Where the jobs that commands run by themselves keep their states."""
        return self.home_folder / "running"

    @property
    def plugin_folder(self) -> Path:
        return self.home_folder / "plugins"

    @property
    def other_databases_note(self) -> Path:
        """A file that exists if jobs of another database may need the home's files."""
        return self.home_folder / "other-databases"

    @property
    def serves_other_databases(self) -> bool:
        return bool(self.database_url) or self.other_databases_note.exists()

    @property
    def receipt_folder(self) -> Path:
        """Where the checksums of the files that commands wrote for the user are kept."""
        return self.home_folder / "receipts"

    @property
    def service_folder(self) -> Path:
        """Where `plywave up` keeps its Redis's files."""
        return self.home_folder / "service"

    @property
    def service_lock(self) -> Path:
        """The file that `plywave up` keeps locked."""
        return self.service_folder / "up.lock"

    @property
    def worker_cache_folder(self) -> Path:
        """Where workers keep copies of blobs, unless their cache is off."""
        if (chosen := self.worker_cache.strip()) and self.has_worker_cache:
            return Path(chosen).expanduser().absolute()
        return user_cache_path("plywave", False)

    @property
    def has_worker_cache(self) -> bool:
        return self.worker_cache.strip().lower() != "off"

    @property
    def socket_note(self) -> Path:
        """The file in which `plywave up` notes the socket of its Redis."""
        return self.service_folder / "socket-path"


def read_settings() -> Settings:
    """The settings in the environment. A variable that is blank counts as not set."""
    given = {k: v for k, v in os.environ.items() if k.startswith("PLYWAVE_") and v.strip()}
    return msgspec.convert(given, Settings)


def check_token(name: str, token: str) -> str:
    if not (token.strip().isascii() and token.strip().isprintable()):
        raise InputError(f"{name} may hold only printable ASCII")
    return token.strip()
