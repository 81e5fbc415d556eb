"""What the benchmarks found, and on which machine. The pages are written from this alone."""

import os
import platform
import subprocess
from collections.abc import Collection
from pathlib import Path

import msgspec
import psutil


class Speed(msgspec.Struct):
    """A puzzle's figures for the README and the chart."""

    seconds: float
    states: int | None = None  # only if its positions were counted
    hand_written_seconds: float | None = None


class Figures(msgspec.Struct, omit_defaults=True):
    """What one section found."""

    blanks: dict[str, str]  # the Markdown for each `$name` in the section's text
    speeds: dict[str, Speed] = {}  # by puzzle
    rounds: int = 1
    machine: str | None = None  # if it is not that of the other sections


class Results(msgspec.Struct):
    machine: str = ""
    sections: dict[str, Figures] = {}

    def save(self, file: Path) -> None:
        file.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @property
    def speeds(self) -> dict[str, Speed]:
        """Those from the main machine, which can be compared."""
        own = (one for one in self.sections.values() if not one.machine)
        return {name: speed for one in own for name, speed in one.speeds.items()}

    @property
    def other_speeds(self) -> dict[str, Speed]:
        others = (one for one in self.sections.values() if one.machine)
        return {name: speed for one in others for name, speed in one.speeds.items()}


def load(file: Path) -> Results:
    return msgspec.json.decode(file.read_bytes(), type=Results)


def to_build_on(earlier: Results, machine: str, rerun: Collection[str]) -> Results:
    """The earlier results that stay while some sections are rerun on this machine."""
    return earlier if earlier.sections.keys() - set(rerun) else Results(machine)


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
