"""An everyday command loads no library that only a rare one needs."""

import subprocess
import sys

import pytest

RARE = {"PIL", "bs4", "celery", "fastapi", "humanfriendly", "matplotlib", "structlog", "tomlkit"}


@pytest.mark.parametrize("arguments", [["--help"], ["solve", "klotski", "--quiet"]], ids=" ".join)
def test_rare_libraries_stay_out_of_start_up(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "plywave", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded
    assert not loaded & RARE
