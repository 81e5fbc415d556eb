"""Logs on standard error: a JSON object a line, or plain words on a terminal."""

import json
import logging
import sys
from collections.abc import Collection
from datetime import UTC, datetime
from urllib.parse import quote

from plywave.common.checks import check_choice
from plywave.common.settings import Settings

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("json", "text")
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool, passwords: Collection[str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = [form for word in passwords if word for form in (quote(word, ""), word)]

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC)
        level, event = record.levelname.lower(), record.getMessage()
        facts = {}
        if record.name.startswith("plywave"):
            facts = {name: value for name, value in vars(record).items() if name not in _BUILT_IN}
        else:
            event = self._hidden(event)  # we do not choose a library's words
        if record.exc_info and record.exc_info[0]:
            facts["error"] = self._hidden(repr(record.exc_info[1]))
            if logging.getLogger("plywave").isEnabledFor(logging.DEBUG):
                facts["traceback"] = self._hidden(self.formatException(record.exc_info))
        if self._as_json:
            head = {"time": when.isoformat(timespec="milliseconds"), "level": level, "event": event}
            return json.dumps(head | {"pid": record.process} | facts, default=str)
        words = [f"{when.astimezone():%H:%M:%S} {level:<7} {event.strip()}"]
        words += (f"{name}={json.dumps(value, default=str)}" for name, value in facts.items())
        return "".join(c if c.isprintable() else " " for c in "  ".join(words))

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


def configure(settings: Settings, passwords: Collection[str] = ()) -> None:
    level = check_choice("PLYWAVE_LOG_LEVEL", settings.log_level, LEVELS)
    default = "text" if sys.stderr.isatty() else "json"
    format = check_choice("PLYWAVE_LOG_FORMAT", settings.log_format or default, FORMATS)
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(format == "json", passwords))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("plywave").setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a log on a full disk must not fill it with tracebacks
