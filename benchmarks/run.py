"""Run the benchmarks, and write docs/benchmarks.md and the README's table as each section ends.

Prints each figure beside its target. Exits with 1 if one is missed, or a section is not measured.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pages
import results
from harness import HERE, Bench, Score, Section
from sections import SECTIONS
from support.executable import PLYWAVE
from support.servers import MissingError
from tables import table

# A run measures plywave as it is installed, with none of these variables.
_SETTINGS = ("PLYWAVE_", "NUMBA_", "PYTHONDONTWRITEBYTECODE")
_PATHS = {
    "twsearch": "the C++ build of cubing/twsearch",
    "rush": "cmd/solve of fogleman/rush, built",
    "enumerator": "cpp/ of fogleman/rush, built with NumWorkers = 2",
    "cayleypy": "a Python that has CayleyPy",
    "collections": "the folder of published puzzles",
    "baseline": "a Python that has another plywave, for ratios that are printed but not published",
}


def publish(
    root: Path, sections: Sequence[Section], chosen: Collection[str], bench: Bench, machine: str
) -> None:
    """Measure the chosen sections, and write the pages under `root` after each."""
    file = root / "benchmarks" / "results.json"
    found = results.load(file)
    if chosen:
        found = results.to_build_on(found, machine, chosen)

    def write() -> None:
        found.save(file)
        pages.write(root, sections, found)

    write()
    for section in (section for section in sections if section.name in chosen):
        print(f"\n{section.name}: about {section.seconds} s a round", file=sys.stderr, flush=True)
        began = time.monotonic()
        found.sections.pop(section.name, None)
        try:
            found.sections[section.name] = section.measure(bench)
            found.sections[section.name].rounds = bench.rounds
            found.sections[section.name].machine = None if machine == found.machine else machine
        except Exception as error:  # the other sections can still be measured
            if not isinstance(error, MissingError):
                traceback.print_exc()
            bench.note(Score(section.name, "", f"{type(error).__name__}: {error}", "FAILED"))
        write()
        print(f"{section.name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


@cache
def _compile_kernels() -> None:
    subprocess.check_output([sys.executable, "-m", "support.kernels"], cwd=HERE)


def _in_a_new_home(section: Section) -> Section:
    """The section with a database of its own, so that it finds the same alone as among others."""

    def measure(bench: Bench) -> results.Figures:
        _compile_kernels()
        with (
            tempfile.TemporaryDirectory(dir=bench.folder) as home,
            patch.dict(os.environ, PLYWAVE_HOME=home),
        ):
            subprocess.check_output([PLYWAVE, "solve", "klotski", "--quiet"])
            return section.measure(bench)

    return section._replace(measure=measure)


def main() -> int:
    names = [section.name for section in SECTIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="*",
        choices=names,
        default=names,
        metavar="SECTION",
        help="; ".join(f"{one.name} ({one.seconds} s)" for one in SECTIONS)
        + ". With none, the pages are written from the stored figures",
    )
    parser.add_argument("--rounds", type=int, default=1, choices=range(1, 21), metavar="N")
    for option, meaning in _PATHS.items():
        parser.add_argument(f"--{option}", type=Path, help=meaning)
    options = parser.parse_args()
    paths = {option: vars(options)[option] for option in _PATHS}
    for option, path in paths.items():
        if path and not path.exists():
            parser.error(f"--{option}: {path} does not exist")
    for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds, paths)
        sections = [_in_a_new_home(section) for section in SECTIONS]
        try:
            publish(HERE.parent, sections, options.only, bench, results.this_machine())
        finally:
            if bench.scores:
                print(table(["What", "Target", "Measured", ""], bench.scores))
    return any(score.verdict in ("MISSED", "FAILED") for score in bench.scores)


if __name__ == "__main__":
    sys.exit(main())
