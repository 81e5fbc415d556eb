"""A server's caps: the most that it lets a job ask for. Whatever they lower, the user is told."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from plywave.client.local import passed_limit
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import LIMITS
from plywave.common.phrases import Phrase, option_named
from plywave.common.settings import Settings
from plywave.home.folder import find_redis
from plywave.scheduler.engines.capacity import default_memory_limit
from plywave.web.config import CAP_SETTINGS, Config
from plywave.worker.cluster.servers import Servers


class Caps:
    """The caps as they are during one request."""

    def __init__(self, config: Config, settings: Settings) -> None:
        self._given, self._settings = config.limits, settings

    def most(self, option: str) -> Any:
        """The cap on a limit, or None."""
        return self._given.get(option) or (self._room if option == "memory" else None)

    @cached_property
    def _room(self) -> int | None:
        """The service's default memory limit. Only Redis knows it, so it is asked for last."""
        url = find_redis(self._settings)
        return default_memory_limit(Servers.from_settings(self._settings, url)) if url else None

    def applied_to(self, asked: Mapping[str, Any]) -> dict[str, Any]:
        """A job's limits, each within its cap."""
        return {
            name: min(asked[name], self.most(name) or asked[name])
            if asked[name]
            else self._given.get(name)
            for name in LIMITS
        }

    def lowered(self, asked: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Each limit that `applied_to` lowers, as an answer reports it."""
        found = []
        for name, value in self.applied_to(asked).items():
            if asked[name] and value < asked[name]:
                message = Phrase(option_named(name), f" is lowered to {self.in_words(name)}")
                cap = {"option": name, "most": value, "setting": CAP_SETTINGS[name]}
                found.append(cap | {"message": message, "parts": message.parts})
        return found

    def in_the_way_of(self, job: JobRecord) -> str | None:
        """The limit that would stop a stopped job at once, even if it were raised to its cap."""
        highest = {name: getattr(job.spec, name) and math.inf for name in LIMITS}
        return passed_limit(job, self.applied_to(highest))

    def in_words(self, option: str) -> str:
        most = LIMITS[option](self.most(option))
        return f"{most}, the most that this server allows; {CAP_SETTINGS[option]} sets that"
