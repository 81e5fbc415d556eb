"""Logs on standard error: a JSON object a line, or plain words on a terminal."""

import logging
import sys
from collections.abc import Collection
from functools import partial
from urllib.parse import quote

from structlog import dev, processors, stdlib
from structlog.typing import EventDict, Processor

from plywave.common.checks import check_choice
from plywave.common.settings import Settings
from plywave.common.wording import on_one_line

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("json", "text")
_COLUMNS = [
    *(dev.Column(key, lambda _, value: f"{value:<7}") for key in ("timestamp", "level", "event")),
    dev.Column("", lambda key, value: f"{key}={value!r}"),  # all other keys
]


def configure(settings: Settings, passwords: Collection[str] = ()) -> None:
    level = check_choice("PLYWAVE_LOG_LEVEL", settings.log_level, LEVELS)
    default = "text" if sys.stderr.isatty() else "json"
    format = check_choice("PLYWAVE_LOG_FORMAT", settings.log_format or default, FORMATS)
    handler = logging.StreamHandler()
    handler.setFormatter(_formatter(format, level, passwords))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("plywave").setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a log on a full disk must not fill it with tracebacks


def _formatter(format: str, level: str, passwords: Collection[str]) -> logging.Formatter:
    steps: list[Processor] = [
        stdlib.add_log_level,
        _add_facts,
        partial(_add_error, with_traceback=level == "debug"),
        partial(_hide, secrets=[form for w in passwords if w for form in (quote(w, ""), w)]),
        stdlib.ProcessorFormatter.remove_processors_meta,
    ]
    if format == "json":
        steps += [processors.TimeStamper("iso", key="time"), processors.JSONRenderer(default=str)]
    else:
        steps += [
            processors.TimeStamper("%H:%M:%S", utc=False),
            dev.ConsoleRenderer(columns=_COLUMNS),
            lambda _logger, _method, line: on_one_line(str(line)),
        ]
    return stdlib.ProcessorFormatter(processors=steps)


def _is_ours(entry: EventDict) -> bool:
    return bool(entry["_record"].name.startswith("plywave"))


def _add_facts(logger: logging.Logger, method: str, entry: EventDict) -> EventDict:
    """Add the process's id, and the `extra` of our own calls.

    A library's `extra` is left out, since it may hold anything.
    """
    entry["pid"] = entry["_record"].process
    return stdlib.ExtraAdder()(logger, method, entry) if _is_ours(entry) else entry


def _add_error(_logger: object, _method: str, entry: EventDict, with_traceback: bool) -> EventDict:
    entry.pop("stack_info", None)
    if (raised := entry.pop("exc_info", None)) and raised[0]:
        entry["error"] = repr(raised[1])
        if with_traceback:
            entry["traceback"] = logging.Formatter().formatException(raised)
    return entry


def _hide(_logger: object, _method: str, entry: EventDict, secrets: list[str]) -> EventDict:
    """Take passwords out of errors, tracebacks and libraries' messages."""
    for key in entry.keys() & {"error", "traceback", *([] if _is_ours(entry) else ["event"])}:
        for secret in secrets:
            entry[key] = entry[key].replace(secret, "***")
    return entry
