"""What the sections share: they run commands in turns, check the answers, and keep the score."""

import json
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from results import Figures
from support.executable import PLYWAVE
from support.published import LEVELS
from support.servers import MissingError
from tables import megabytes, seconds
from time_and_memory import Measurement, measure

Command = Sequence[str | Path]

HERE = Path(__file__).parent
PEERS, PUZZLES = HERE / "peers", HERE / "puzzles"
ENOUGH_SECONDS = 5  # a command gets more rounds until it has run for this long
SORTED_PLYWAVE = [sys.executable, str(HERE / "sorted_plywave.py")]
QUIETLY = ["--fresh", "--quiet", "--json"]
ON_TWO_CORES = ["--workers", "2", *QUIETLY]
# Solving keeps every level, where exploring frees them.
FAR_GOALS = {
    "pancake:11": 'kind = "pancake"\nstack = [1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10]\n',
    "pancake:12": 'kind = "pancake"\nstack = [2, 4, 6, 8, 10, 12, 1, 3, 5, 7, 9, 11]\n',
    "tiles:4x3": 'kind = "tiles"\nboard = "0 1 2 3\\n4 5 6 7\\n8 9 10 11"\n'
    'goal = "11 10 9 8\\n7 6 5 4\\n3 1 2 0"\n',
}


class WrongAnswerError(Exception):
    """An answer differs from the published or independent one, so its time means nothing."""


class Section(NamedTuple):
    """A section of docs/benchmarks.md."""

    name: str
    title: str
    seconds: int  # roughly how long one round takes, on a fast machine
    text: str  # Markdown, with a `$name` for each table or figure that `measure` gives
    measure: Callable[["Bench"], Figures]


def read_levels(output: str) -> list[int]:
    answer = json.loads(output)
    return [n["states"] for n in answer["levels"]] if isinstance(answer, dict) else list(answer)


class Entry(NamedTuple):
    """A command that prints the sizes of a puzzle's levels."""

    puzzle: str
    command: Command
    whole: bool = True  # else it ends after some level
    read: Callable[[str], list[int]] = read_levels


class Timing(NamedTuple):
    """A command's median times and largest memory, over its rounds."""

    wall: float
    cpu: float
    memory: int
    outputs: list[str]
    states: int = 0  # known only after a race

    @property
    def answers(self) -> list[Any]:
        return [json.loads(output) for output in self.outputs]

    def __str__(self) -> str:
        return f"{seconds(self.wall)}, {megabytes(self.memory)}"


class Score(NamedTuple):
    what: str
    target: str
    measured: str
    verdict: str


def check(is_right: object, what: str) -> None:
    if not is_right:
        raise WrongAnswerError(what)


def check_levels(
    puzzle: str, found: list[int], whole: bool = True, expected: list[int] | None = None
) -> None:
    """Hold a puzzle's levels against the expected ones, which by default are those published."""
    expected = expected or LEVELS[puzzle]
    is_right = found and found == (expected if whole else expected[: len(found)])
    check(is_right, f"the levels of {puzzle}: {found}")


def source_of(puzzle: str) -> str | Path:
    return file if (file := PUZZLES / puzzle).is_file() else puzzle


def explore(puzzle: str, engine: str = "local", workers: int = 2) -> Entry:
    options = ["--engine", engine, "--workers", str(workers), *QUIETLY]
    return Entry(puzzle, [PLYWAVE, "explore", source_of(puzzle), *options])


def version_of(*command: str | Path) -> str:
    """The first line that a program prints when it is asked for its version."""
    return subprocess.check_output(command, text=True).splitlines()[0]


@dataclass
class Bench:
    """One run of the benchmarks."""

    folder: Path
    rounds: int
    paths: Mapping[str, Path | None]  # of other people's programs and boards, by option
    scores: list[Score] = field(default_factory=list)
    _timings: dict[tuple[str | Path, ...], Timing] = field(default_factory=dict)

    def given(self, option: str) -> Path:
        if not (path := self.paths[option]):
            raise MissingError(f"no --{option} was given")
        return path.absolute()

    def compiled(self, source: str) -> Path:
        """A program of `peers/`, built once for the run."""
        if not (program := self.folder / Path(source).stem).exists():
            compiler = "c++" if source.endswith(".cpp") else "cc"
            options: Command = ["-O3", "-march=native", "-o", program]
            subprocess.run([compiler, *options, PEERS / source], check=True)
        return program

    def far_goal(self, puzzle: str) -> Path:
        file = self.folder / f"{puzzle.replace(':', '-')}.toml"
        file.write_text(FAR_GOALS[puzzle])
        return file

    def solve_sorted(self, puzzle: str, workers: int = 2) -> Entry:
        """A breadth-first search to a far goal, on sorted runs."""
        options = ["--strategy", "bfs", "--engine", "local", "--workers", str(workers), *QUIETLY]
        return Entry(puzzle, [*SORTED_PLYWAVE, "solve", self.far_goal(puzzle), *options], False)

    def in_turns(self, *commands: Command) -> list[Timing]:
        """Time commands in turns, so that a busy spell slows all alike."""
        twins = self._baseline_twins(commands)
        runs: dict[tuple[str | Path, ...], list[Measurement]] = {
            tuple(command): [] for command in [*commands, *twins.values()]
        }
        while waiting := [command for command in runs if not self._is_enough(runs[command])]:
            for command in waiting:
                runs[command].append(measure(command))
        self._timings |= {command: _timing_of(its_runs) for command, its_runs in runs.items()}
        for command, twin in twins.items():
            ours, theirs = self._timings[command], self._timings[twin]
            ratios = f"{theirs.wall / ours.wall:.2f} times, by CPU {theirs.cpu / ours.cpu:.2f}"
            what = f"`{' '.join(map(str, command[1:]))}`: speed beside the baseline"
            self.note(Score(what, "", ratios, ""))
        return [self._timings[tuple(command)] for command in commands]

    def timed(self, command: Command) -> Timing:
        """A command's timing, from an earlier section of this run if one has it."""
        return self._timings.get(tuple(command)) or self.in_turns(command)[0]

    def race(self, *entries: Entry) -> list[Timing]:
        """Time entries in turns, and check their levels: the published, or else the first's."""
        timings, checked = self.in_turns(*(entry.command for entry in entries)), []
        first = {entries[0].puzzle: entries[0].read(timings[0].outputs[0])}
        known = first | LEVELS if len(entries) > 1 else LEVELS
        for entry, timing in zip(entries, timings, strict=True):
            for sizes in map(entry.read, timing.outputs):
                check_levels(entry.puzzle, sizes, entry.whole, known[entry.puzzle])
            checked.append(timing._replace(states=sum(sizes)))
        return checked

    def at_least(self, what: str, target: float, found: float, unit: str = " times") -> None:
        verdict = "met" if found >= target else "MISSED"
        self.note(Score(what, f"{target:,}{unit} or more", f"{found:,.2f}{unit}", verdict))

    def at_most(self, what: str, target: float, found: float, unit: str = " times") -> None:
        verdict = "met" if found <= target else "MISSED"
        self.note(Score(what, f"{target:,}{unit} or less", f"{found:,.2f}{unit}", verdict))

    def note(self, score: Score) -> None:
        self.scores.append(score)
        print(*filter(None, score), sep="; ", file=sys.stderr, flush=True)

    def _is_enough(self, runs: list[Measurement]) -> bool:
        return len(runs) >= self.rounds and sum(r.wall_seconds for r in runs) >= ENOUGH_SECONDS

    def _baseline_twins(
        self, commands: Sequence[Command]
    ) -> dict[tuple[str | Path, ...], tuple[str | Path, ...]]:
        """The baseline's command for each of ours that starts its own workers."""
        if not self.paths["baseline"]:
            return {}
        home = f"PLYWAVE_HOME={self.folder / 'baseline-home'}"
        baseline = ("env", home, self.given("baseline"), "-m", "plywave")
        ours = (tuple(one) for one in commands if one[0] == PLYWAVE and "--workers" in one)
        twins = {command: (*baseline, *command[1:]) for command in ours}
        for twin in twins.values():
            measure(twin)  # it may have to compile
        return twins


def _timing_of(runs: list[Measurement]) -> Timing:
    return Timing(
        median(run.wall_seconds for run in runs),
        median(run.cpu_seconds for run in runs),
        max(run.peak_bytes for run in runs),
        [run.output for run in runs],
    )
