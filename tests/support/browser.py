"""The system's own Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.servers import find

# The shell draws no windows of its own, which halves the time that the tests take.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_QUIET += ["--no-first-run", "--disable-component-update", "--disable-sync", "--no-proxy-server"]


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    path = os.environ.get("CHROMIUM") or found or find("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)
