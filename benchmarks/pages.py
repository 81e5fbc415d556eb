"""Write docs/benchmarks.md, its chart and the README's table from the results."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from chart import draw
from harness import ENOUGH_SECONDS, Section
from results import Results
from tables import seconds, table

_COUNT, _SOLVE = "Count positions", "Solve"
_HEADLINES = {
    "tiles:4x3": ("The 4x3 tile puzzle", _COUNT),
    "pancake:11": ("11 pancakes", _COUNT),
    "peg:english": ("English peg solitaire", _COUNT),
    "wide-blocks.toml": ("Sliding blocks", _COUNT),
    "corners.toml": ("The corners of a 3x3x3 cube", _COUNT),
    "hanoi:4x14": ("Hanoi, with 4 pegs and 14 discs", _COUNT),
    "storeroom.sok": ("Sokoban", _COUNT),
    "robots_compiled.py": (
        "Sliding robots, [your own Python](docs/tutorial.md#compiled), compiled",
        _COUNT,
    ),
    "Four jugs": ("Four jugs", _COUNT),
    "Rush Hour, 8x8": ("Rush Hour, 8x8, within a budget", _COUNT),
    "GNOME Klotski": ("GNOME Klotski, within a budget", _COUNT),
    "A river with 20 people": ("A river crossing with 20 people", _COUNT),
    "bridge-22.toml": ("A bridge with 22 toys", _SOLVE),
    "korf100": ("Korf's 100 15-puzzles, with every shortest solution", _SOLVE),
    "cube3": ("A 3x3x3 cube 16 moves deep, with every shortest solution", _SOLVE),
    "24-puzzle": ("A 24-puzzle 81 moves deep, with every shortest solution", _SOLVE),
}
_README_TABLE = re.compile(r"(?<=<!-- benchmarks/run.py writes this table. -->\n\n)(\|.*\n)+")

_OPENING = """\
<!-- benchmarks/run.py writes this page, from the text in pages.py and sections/ beside it. -->

# Benchmarks

$machine The [method](#method) is at the end.
"""
_METHOD = f"""\
## Method

```sh
python3 scripts/check.py --version                     # sets up .venv
.venv/bin/python benchmarks/run.py                     # every section, in about $minutes minutes
.venv/bin/python benchmarks/run.py --only small_jobs   # one section; the others stay
```

The run checks every answer against a published or independent one. It writes this page and the
README's table as each section ends, and keeps the figures in `benchmarks/results.json`. A section
that is rerun on another kind of machine says so, and is left out of the chart. The run also holds
each figure against a target in the section's source, and exits with 1 if one is missed or a section
fails.

It needs Linux, 40 GB of disk, C and C++ compilers, `redis-server`, PostgreSQL, `minio`, and root
for `faults`. Libraries have the versions in `constraints.txt`.

- **Time** is for the whole command, with two threads or workers, a warm compile cache and no stored
  answer. It includes the start of any private Redis and workers. CPU time covers all processes.
- **Memory** is the sum of each process's peak resident size, as last read while it ran. For the
  `local` engine it adds the peak size of the states' files, which the system caches.
- **Rounds.** Commands that are compared take turns, and the median counts. Each runs `--rounds`
  times, and a short one goes on until it has had {ENOUGH_SECONDS} s. Where a section gives the
  slowest of many commands, each ran once.
- **Noise.** A virtual machine shares its host, so the same work takes longer in one run than in
  another. Ratios are steadier than times.
- **Sorted runs.** Pancakes and tiles are explored as [partitions](architecture.md#partitions). A
  row that says *sorted* is instead a `solve` with a far goal, and with partitions switched off.

Other people's programs and boards are kept outside the repository. A section is not measured if it
lacks one.

| Option | What to give |
|---|---|
| `--twsearch` | `build/bin/twsearch` in cubing/twsearch (aeed0ed, branch `forked-cpp-main`) |
| `--rush` | `cmd/solve` of fogleman/rush (3e3b839), built with Go |
| `--enumerator` | `cpp/` of fogleman/rush (3e3b839), built with `NumWorkers = 2` |
| `--cayleypy` | A Python that has CayleyPy and PyTorch |
| `--collections` | The folder of [published puzzles](#published-puzzles) |
| `--baseline` | Another plywave's Python. Speeds beside it are printed, but not published |
"""


def write(root: Path, sections: Sequence[Section], results: Results) -> None:
    readme, chart = root / "README.md", root / "docs" / "benchmarks.svg"
    text, found = _README_TABLE.subn(f"{headlines(results)}\n", readme.read_text(encoding="utf-8"))
    if found != 1:
        raise ValueError(f"{readme} has lost the comment above its table of benchmarks")
    readme.write_text(text, encoding="utf-8")
    (root / "docs" / "benchmarks.md").write_text(page(sections, results), encoding="utf-8")
    if _has_chart(results):
        draw(results.speeds, chart)
    else:
        chart.unlink(missing_ok=True)


def page(sections: Sequence[Section], results: Results) -> str:
    machine = f"Every figure is from {results.machine}." if results.sections else "No run yet."
    if any(figures.machine for figures in results.sections.values()):
        machine = f"Unless its section names another, every figure is from {results.machine}."
    parts = [Template(_OPENING).substitute(machine=machine)]
    if _has_chart(results):
        parts.append("![Positions counted in a second, for each puzzle](benchmarks.svg)")
    for section in sections:
        parts += _paragraphs(section, results)
    minutes = round(sum(section.seconds for section in sections) / 60)
    parts.append(Template(_METHOD).substitute(minutes=minutes))
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _paragraphs(section: Section, results: Results) -> Iterator[str]:
    yield f"## {section.title}"
    if figures := results.sections.get(section.name):
        yield Template(section.text).safe_substitute(figures.blanks)
        where = f", on {figures.machine}" if figures.machine else ""
        yield f"*Section `{section.name}`, with `--rounds {figures.rounds}`{where}.*"
    else:
        yield f"*Section `{section.name}` is not measured.*"


def _has_chart(results: Results) -> bool:
    return any(speed.states for speed in results.speeds.values())


def headlines(results: Results) -> str:
    rows: list[list[object]] = []
    for puzzle, (name, task) in _HEADLINES.items():
        if speed := results.speeds.get(puzzle) or results.other_speeds.get(puzzle):
            name += "" if puzzle in results.speeds else " (on another machine)"
            theirs = seconds(speed.hand_written_seconds) if speed.hand_written_seconds else ""
            rows.append([name, task, speed.states or "", seconds(speed.seconds), theirs])
        else:
            rows.append([name, task, "", "not measured", ""])
    titles = ["On two cores ([method](docs/benchmarks.md))", "Task", "Positions", "plywave"]
    return table([*titles, "One thread of hand-written C or C++"], rows, text_columns=2)
