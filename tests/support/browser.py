"""The system's own Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.servers import find

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_QUIET += ["--no-first-run", "--disable-component-update", "--disable-sync", "--no-proxy-server"]


@contextmanager
def chromium():
    others = filter(None, map(shutil.which, ("chromium-browser", "google-chrome")))
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or next(others, None)
    path = path or find("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)
