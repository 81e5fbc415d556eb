"""Run the linters, the type checker and the tests.

check.py             everything
check.py --quick     the linters and the tests marked "quick", without properties or PostgreSQL
check.py --no-tests  everything that needs no server, up to the tests themselves
check.py ARGUMENTS   only pytest, with those arguments
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import BIN, ROOT, prepare

Command = list[str]

LINT = [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports", "--no-logo"]]
TYPES = [["mypy"], ["mypy", "benchmarks"], ["mypy", "scripts"]]
# Compile the kernels and the bytecode once, or each of pytest's processes would do it for itself.
KERNELS = ["python", "-m", "support.kernels"]
BYTECODE = ["pytest", "--collect-only", "-qqq"]
TESTS = ["pytest", "--numprocesses", "4"]  # more than the cores, since many tests wait on a lease
QUICK_TESTS = ["pytest", "--numprocesses", "2", "tests/unit"]
QUICK_TESTS += ["-m", "quick and not hypothesis", "-k", "not postgresql"]


def run(command: Command) -> int:
    print("$", *command, flush=True)
    return subprocess.run([BIN / command[0], *command[1:]], cwd=ROOT).returncode


def run_in_turn(commands: list[Command]) -> int:
    """The status of the first command that fails, or 0. Each prints its output in one piece."""
    for command in commands:
        ran = subprocess.run(
            [BIN / command[0], *command[1:]],
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": str(ROOT / "tests")} if command is KERNELS else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(f"$ {' '.join(command)}\n{ran.stdout}", end="", flush=True)
        if ran.returncode:
            return ran.returncode
    return 0


def run_side_by_side(*lists: list[Command]) -> int:
    with ThreadPoolExecutor() as pool:
        return max(pool.map(run_in_turn, lists), key=abs)


def main(arguments: list[str]) -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
    prepare(for_development=True)
    if arguments == ["--quick"]:
        return run_side_by_side(LINT, [KERNELS]) or run(QUICK_TESTS)
    if arguments not in ([], ["--no-tests"]):
        return run(["pytest", *arguments])
    status = run_side_by_side([*LINT, *TYPES, BYTECODE], [KERNELS])
    return status if status or arguments else run(TESTS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
