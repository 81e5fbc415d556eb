"""What the benchmarks share: run commands in turns, check their answers, and keep the score."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measure import measure
from support.executable import PLYWAVE
from support.published import LEVELS
from support.servers import MissingError

Command = Sequence[str | Path]

HERE = Path(__file__).parent
PUZZLES = HERE / "puzzles"
SORTED_PLYWAVE = [sys.executable, str(HERE / "sorted_plywave.py")]
QUIETLY = ["--fresh", "--quiet", "--json"]
# Solving keeps every level, where exploring frees them.
FAR_GOALS = {
    "pancake:11": 'kind = "pancake"\nstack = [1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10]\n',
    "pancake:12": 'kind = "pancake"\nstack = [2, 4, 6, 8, 10, 12, 1, 3, 5, 7, 9, 11]\n',
    "tiles:4x3": 'kind = "tiles"\nboard = "0 1 2 3\\n4 5 6 7\\n8 9 10 11"\n'
    'goal = "11 10 9 8\\n7 6 5 4\\n3 1 2 0"\n',
}


def read_levels(output: str) -> list[int]:
    answer = json.loads(output)
    return [n["states"] for n in answer["levels"]] if isinstance(answer, dict) else list(answer)


class Entry(NamedTuple):
    puzzle: str  # names the published levels
    solver: str
    command: Command
    whole: bool = True  # else it ends after some level
    read: Callable[[str], list[int]] = read_levels


class Result(NamedTuple):
    wall: float
    cpu: float
    memory: int
    outputs: list[str]
    states: int = 0  # if it visited them all


def check_levels(puzzle: str, found: list[int], whole: bool = True) -> None:
    if not found or found != (LEVELS[puzzle] if whole else LEVELS[puzzle][: len(found)]):
        sys.exit(f"WRONG levels for {puzzle}: {found}")


def engine_options(engine: str = "local", workers: int = 2) -> list[str]:
    return ["--engine", engine, "--workers", str(workers), *QUIETLY]


def explore(puzzle: str, engine: str = "local", workers: int = 2) -> Entry:
    source = file if (file := PUZZLES / puzzle).is_file() else puzzle
    options = engine_options(engine, workers)
    return Entry(puzzle, f"{engine}, {workers}", [PLYWAVE, "explore", source, *options])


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
    paths: Mapping[str, Path | None]  # of what the optional sections need, by option
    targets: list[tuple[str, str, str, str]] = field(default_factory=list)
    results: dict[tuple[str, str], Result] = field(default_factory=dict)

    @property
    def environment(self) -> Mapping[str, str]:
        return os.environ | {"PLYWAVE_HOME": str(self.folder / "home")}

    def given(self, option: str) -> Path:
        if not (path := self.paths[option]):
            raise MissingError(f"no --{option} was given")
        return path.absolute()

    def solve(self, puzzle: str, workers: int = 2) -> Entry:
        """Breadth-first to a far goal, on sorted runs."""
        file = self.folder / f"{puzzle.replace(':', '-')}.toml"
        file.write_text(FAR_GOALS[puzzle])
        command: Command = [*SORTED_PLYWAVE, "solve", file, "--strategy", "bfs"]
        label = f"local, {workers}, sorted"
        return Entry(puzzle, label, [*command, *engine_options(workers=workers)], whole=False)

    def in_turns(self, *commands: Command, rounds: int | None = None) -> list[Result]:
        """In turns, so that a busy spell slows all alike. Times are medians."""
        turns = [
            [measure(command, self.environment) for command in commands]
            for _ in range(rounds or self.rounds)
        ]
        return [
            Result(
                median(run.wall_seconds for run in runs),
                median(run.cpu_seconds for run in runs),
                max(run.peak_bytes for run in runs),
                [run.output for run in runs],
            )
            for runs in zip(*turns, strict=True)
        ]

    def race(self, *entries: Entry, rounds: int | None = None) -> list[Result]:
        """Where no levels are published, the first entry's hold for all, so it must be a peer."""
        results = self.in_turns(*(entry.command for entry in entries), rounds=rounds)
        for at, entry in enumerate(entries):
            for sizes in map(entry.read, results[at].outputs):
                if PLYWAVE not in entry.command and entry.whole:
                    LEVELS.setdefault(entry.puzzle, sizes)
                check_levels(entry.puzzle, sizes, entry.whole)
            results[at] = results[at]._replace(states=sum(sizes))
            self.results.setdefault((entry.puzzle, entry.solver), results[at])
        return results

    def at_least(self, what: str, target: float, found: float, unit: str = " times") -> None:
        self._note(what, f"{target:g}{unit} or more", f"{found:.3g}{unit}", found >= target)

    def at_most(self, what: str, target: float, found: float, unit: str = " times") -> None:
        self._note(what, f"{target:,}{unit} or less", f"{_figure(found)}{unit}", found <= target)

    def _note(self, what: str, target: str, found: str, met: bool) -> None:
        self.targets.append((what, target, found, "met" if met else "MISSED"))
        print(*self.targets[-1], sep="; ", file=sys.stderr, flush=True)
