"""What the benchmarks share: run commands in turns, check their answers, and keep the score."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measure import measure
from support.executable import PLYWAVE
from support.published import LEVELS

HERE = Path(__file__).parent
# Far goals. Solving keeps every level as sorted pages, where exploring would use bitmaps.
FAR_GOALS = {
    "pancake:11": 'kind = "pancake"\nstack = [1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10]\n',
    "pancake:12": 'kind = "pancake"\nstack = [2, 4, 6, 8, 10, 12, 1, 3, 5, 7, 9, 11]\n',
    "tiles:4x3": 'kind = "tiles"\nboard = "0 1 2 3\\n4 5 6 7\\n8 9 10 11"\n'
    'goal = "11 10 9 8\\n7 6 5 4\\n3 1 2 0"\n',
}


class Entry(NamedTuple):
    puzzle: str  # names the published levels
    solver: str
    command: Sequence[str | Path]
    whole: bool = True  # else it ends after some level


class Result(NamedTuple):
    wall: float
    cpu: float
    memory: int
    states: int


def check_levels(puzzle: str, found: list[int], whole: bool = True) -> None:
    if not found or found != (LEVELS[puzzle] if whole else LEVELS[puzzle][: len(found)]):
        sys.exit(f"WRONG levels for {puzzle}: {found}")


def explore(puzzle: str, engine: str = "local", workers: int = 2) -> Entry:
    options = ["--engine", engine, "--workers", str(workers), "--fresh", "--quiet", "--json"]
    return Entry(puzzle, f"{engine}, {workers}", [PLYWAVE, "explore", puzzle, *options])


def print_table(*rows: Iterable[object]) -> None:
    lines = [[str(cell) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(lines[0]))
    print(*(f"| {' | '.join(line)} |" for line in lines), sep="\n", end="\n\n", flush=True)


def _figure(number: float) -> str:
    return f"{number:.3g}" if number < 1000 else f"{number:,.0f}"


@dataclass
class Bench:
    folder: Path
    rounds: int
    cayleypy_python: str
    targets: list[tuple[str, str, str, str]] = field(default_factory=list)
    results: dict[tuple[str, str], Result] = field(default_factory=dict)

    @property
    def environment(self) -> Mapping[str, str]:
        return os.environ | {"PLYWAVE_HOME": str(self.folder / "home")}

    def solve(self, puzzle: str, workers: int = 2) -> Entry:
        file = self.folder / f"{puzzle.replace(':', '-')}.toml"
        file.write_text(FAR_GOALS[puzzle])
        command: list[str | Path] = [PLYWAVE, "solve", file, "--strategy", "bfs"]
        command += explore(puzzle, workers=workers).command[3:]
        return Entry(puzzle, f"local, {workers}, sorted", command, whole=False)

    def race(self, *entries: Entry, rounds: int | None = None) -> list[Result]:
        """In turns, so that a busy spell slows all alike. Times are medians."""
        runs: list[list[Result]] = [[] for _ in entries]
        for _ in range(rounds or self.rounds):
            for entry, so_far in zip(entries, runs, strict=True):
                so_far.append(self._run(entry))
        results = []
        for entry, its_runs in zip(entries, runs, strict=True):
            walls, cpus, memories, states = zip(*its_runs, strict=True)
            results.append(Result(median(walls), median(cpus), max(memories), states[0]))
            self.results.setdefault((entry.puzzle, entry.solver), results[-1])
        return results

    def at_least(self, what: str, target: float, found: float, unit: str = " times") -> None:
        self._note(what, f"{target:g}{unit} or more", f"{found:.3g}{unit}", found >= target)

    def at_most(self, what: str, target: float, found: float, unit: str) -> None:
        self._note(what, f"{target:,}{unit} or less", f"{_figure(found)}{unit}", found <= target)

    def _note(self, what: str, target: str, found: str, met: bool) -> None:
        self.targets.append((what, target, found, "met" if met else "MISSED"))
        print(*self.targets[-1], sep="; ", file=sys.stderr, flush=True)

    def _run(self, entry: Entry) -> Result:
        run = measure(entry.command, self.environment)
        answer = json.loads(run.output)
        sizes = [n["states"] for n in answer["levels"]] if isinstance(answer, dict) else answer
        check_levels(entry.puzzle, sizes, entry.whole)
        return Result(run.wall_seconds, run.cpu_seconds, run.peak_bytes, sum(sizes))
