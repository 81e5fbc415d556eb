"""What the benchmarks found, and on which machine. The pages are written from this alone."""

import os
import platform
import subprocess
from collections.abc import Collection
from pathlib import Path

import msgspec
import psutil


class OtherMachineError(Exception):
    """A run would put figures from two kinds of machine on one page."""


class Speed(msgspec.Struct):
    """A puzzle's figures for the README and the chart."""

    seconds: float
    states: int | None = None  # only if its positions were counted
    hand_written_seconds: float | None = None


class Figures(msgspec.Struct):
    """What one section found."""

    blanks: dict[str, str]  # the Markdown for each `$name` in the section's text
    speeds: dict[str, Speed] = {}  # by puzzle
    rounds: int = 1


class Results(msgspec.Struct):
    machine: str = ""
    sections: dict[str, Figures] = {}

    def save(self, file: Path) -> None:
        file.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @property
    def speeds(self) -> dict[str, Speed]:
        return {name: speed for one in self.sections.values() for name, speed in one.speeds.items()}


def load(file: Path) -> Results:
    return msgspec.json.decode(file.read_bytes(), type=Results)


def to_build_on(earlier: Results, machine: str, rerun: Collection[str]) -> Results:
    """The earlier results that may stay while some sections are rerun on this machine."""
    if not earlier.sections.keys() - set(rerun):
        return Results(machine)
    if earlier.machine != machine:
        raise OtherMachineError(
            f"The page's figures are from {earlier.machine}, but this is {machine}. "
            "Run every section, without --only."
        )
    return earlier


def this_machine() -> str:
    """The kind of this machine, in words. Two with the same words count as one."""
    listing = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    lines = (line.partition(":") for line in listing.splitlines())
    cpu = {name.strip(): value.strip() for name, _, value in lines}
    # A virtual machine's model name often leaves out the generation, which the numbers give.
    numbers = [f"{name} {cpu[name]}" for name in ("CPU family", "Model") if name in cpu]
    return (
        f"a {'virtual ' * ('Hypervisor vendor' in cpu)}machine with {os.cpu_count()} cores of "
        f"{cpu['Model name']} ({', '.join(numbers).replace('Model', 'model')}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']} and "
        f"Python {'.'.join(platform.python_version_tuple()[:2])}"
    )
