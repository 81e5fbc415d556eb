"""Keep a virtual environment in .venv in step with this checkout. Needs only Python and pip."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
_PACKAGE_FOLDERS = (
    "app",
    "common",
    "db",
    "drawing",
    "formats",
    "native",
    "puzzles",
    "scheduler",
    "store",
    "web",
    "worker",
)
_SUFFIXES = (".py", ".toml", ".html", ".css", ".js", ".svg")


def prepare(for_development: bool) -> None:
    if refusal := refusal_of(sys.version_info[:2], sys.platform, platform.machine()):
        sys.exit(refusal)
    stamp = VENV / "installed"
    installed = stamp.read_text().split() if stamp.exists() else []
    if _checksum() in installed and ("dev" in installed or not for_development):
        return
    print(f"Installing plywave into {VENV} ...", file=sys.stderr)
    if not installed:
        _create()
    python, pinned = str(BIN / "python"), ("--constraint", "constraints.txt")
    # A strict editable install links each file into one tree, which type checkers can follow.
    editable = (*pinned, "--config-settings", "editable_mode=strict", "--editable")
    if for_development:  # uv takes a third of pip's time for the many tools
        _install([python, "-m", "pip"], *pinned, "uv")
        uv = [python, "-m", "uv", "pip"]
        _install(uv, "--python", python, "--reinstall-package", "plywave", *editable, ".[dev]")
    else:
        _install([python, "-m", "pip"], *editable, ".")
    stamp.write_text(f"{_checksum()} {'dev' if for_development else 'run'}")


def refusal_of(python: tuple[int, int], system: str, processor: str) -> str | None:
    """Where pip would find no wheels, and fail with a compiler's errors."""
    if not (3, 11) <= python <= (3, 15):
        return "plywave needs Python 3.11 to 3.15"
    if (system, processor) == ("darwin", "x86_64") and python > (3, 13):
        return "on an Intel Mac plywave needs Python 3.11 to 3.13, since Numba has no later build"
    return None


def _create() -> None:
    # Debian ships pip and venv's own copy of it in separate packages.
    bundled_pip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=bundled_pip)
    if not bundled_pip:
        _install([sys.executable, "-m", "pip", "--python", str(BIN / "python")], "pip")


def _install(installer: list[str], *arguments: str) -> None:
    result = subprocess.run(
        [*installer, "install", *arguments],
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode:
        sys.exit(f"{result.stdout}\nplywave could not be installed")


def _checksum() -> str:
    """Changes when the tree of links or the dependencies must."""
    files = (path for folder in _PACKAGE_FOLDERS for path in (ROOT / folder).rglob("*"))
    names = sorted(str(path) for path in files if path.suffix in _SUFFIXES)
    settings = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    linked = any((ROOT / "build").glob("__editable__.*"))
    return hashlib.sha256(repr((names, settings, linked)).encode()).hexdigest()
