"""What a service's process writes to its log."""

import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

PROGRAM = """
import logging, sys
from plywave.common import logs
from plywave.common.settings import Settings

logs.configure(Settings(log_format=sys.argv[1], log_level=sys.argv[2]), ["p@ss", ""])
logging.getLogger("plywave.x").info("job started", extra={"job": 7, "cause": "a\\n\\x1b[2J"})
logging.getLogger("celery").warning("no %s\\nat all", "redis://:p%40ss@x", extra={"data": "p@ss"})
try:
    raise ValueError("p@" + "ss")
except ValueError:
    logging.getLogger("plywave.x").exception("task raised")
"""


def logged(format, level):
    command = [sys.executable, "-c", PROGRAM, format, level]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()


def test_json_has_our_facts_and_no_password():
    lines = list(map(json.loads, logged("json", "info")))
    for line in lines:
        assert datetime.now(UTC) - datetime.fromisoformat(line.pop("time")) < timedelta(minutes=5)
        assert line.pop("pid") > 0
    assert lines == [
        {"level": "info", "event": "job started", "job": 7, "cause": "a\n\x1b[2J"},
        {"level": "warning", "event": "no redis://:***@x\nat all"},
        {"level": "error", "event": "task raised", "error": "ValueError('***')"},
    ]


def test_text_is_one_plain_line_for_each_event():
    started, warned, raised = logged("text", "debug")
    assert re.fullmatch(r"\d\d:\d\d:\d\d info +job started .*job=7.*", started)
    assert started.isprintable()
    assert " warning no redis://:***@x at all " in warned
    assert "Traceback" in raised
    assert "p@ss" not in warned + raised
