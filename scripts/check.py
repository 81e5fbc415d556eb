"""Run the linters, the type checker and the tests. With arguments, run only pytest with them."""

import os
import subprocess
import sys

from environment import BIN, ROOT, prepare

CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["mypy", "benchmarks", "scripts"],
    ["lint-imports"],
    ["pytest", "--numprocesses", "4", "--dist", "worksteal"],  # many tests wait on a lease
]

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
    prepare(for_development=True)
    for tool, *arguments in [["pytest", *sys.argv[1:]]] if sys.argv[1:] else CHECKS:
        print("$", tool, *arguments, flush=True)
        if status := subprocess.run([BIN / tool, *arguments], cwd=ROOT).returncode:
            sys.exit(status)
