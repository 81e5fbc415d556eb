"""Questions about stored jobs, on SQLite and PostgreSQL. Each is put to a job fetched anew."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any
from unittest.mock import patch

import sqlalchemy

import plywave

from harness import Bench, Section, check, check_levels, version_of
from results import Figures
from support.executable import PLYWAVE
from support.published import PEG_SOLUTIONS
from support.servers import PostgreSQL, find
from tables import facts, megabytes, milliseconds, seconds, table, times
from time_and_memory import Measurement, measure

_TEXT = """
Each time is a median, through the Python API, and includes fetching the job anew with no page
cached. *Pegs* is English peg solitaire with symmetry. The server is $postgresql, on the same
machine.

$questions

*The k-th* reads pages of the graph in a chain, each of which needs the one before. *One for each
goal* goes through the whole graph if there are several goals, so it grows with the graph.

$large

$sizes
"""
_random = Random(1)
_QUESTIONS: dict[str, Callable[[Any, list[str]], object]] = {
    "The count": lambda job, _: job.count_solutions(),
    "The k-th": lambda job, _: job.solution(_random.randrange(job.solution_count)),
    "A random one": lambda job, _: next(job.random_solutions()),
    "A page of 20": lambda job, _: list(job.solutions(job.solution_count // 3, 20)),
    "One that begins so": lambda job, moves: next(job.solutions(prefix=moves)),
    "One for each goal": lambda job, _: list(job.solutions_by_goal()),
    "Must pass": lambda job, _: job.must_pass(),
}
_FILTERS: list[Any] = [
    {},
    {"family": "tiles", "status": "failed"},
    {"name": "99999"},
    {"tag": "none"},
    {"min_cost": 7, "max_cost": 7, "since": "1d"},
    *({"sort": key} for key in ("-cost", "name", "-solutions")),
]


def _median_seconds(ask: Callable[[], object], repeats: int = 7) -> float:
    taken = []
    for _ in range(repeats):
        began = time.perf_counter()
        ask()
        taken.append(time.perf_counter() - began)
    return median(taken)


def _ask_all(job: plywave.Job) -> list[float]:
    moves = next(job.random_solutions(seed=1)).moves[:10]

    def ask(question: str) -> object:
        return _QUESTIONS[question](plywave.get_job(job.id), moves)

    return [_median_seconds(partial(ask, question), 21) for question in _QUESTIONS]


def _hint(tiles: plywave.Job) -> float:
    """The time of a hint for random boards, half of which are unreachable by their parity."""

    def ask() -> plywave.Hint:
        numbers = list(map(str, _random.sample(range(12), 12)))
        position = "\n".join(" ".join(numbers[at : at + 4]) for at in (0, 4, 8))
        return plywave.get_job(tiles.id).hint(position)

    return max(_median_seconds(ask) for _ in range(5))


def _slowest_list(url: str) -> float:
    """The time of the slowest filter, among 100,000 copies of one real job's row."""
    made = {"name": "'job ' || n", "token": "'copy' || n", "cost": "n % 100", "fingerprint": "NULL"}
    numbers = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 100000)"
    url = url.replace("postgresql:", "postgresql+psycopg:")
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        columns = sqlalchemy.inspect(connection).get_columns("jobs")
        names = [column["name"] for column in columns if column["name"] != "id"]
        values = ", ".join(made.get(name, name) for name in names)
        copies = f"{numbers} SELECT {values} FROM jobs, t WHERE id = 1"
        connection.execute(sqlalchemy.text(f"INSERT INTO jobs ({', '.join(names)}) {copies}"))
    check(plywave.list_jobs(name="99999"), "the copies of a job are not listed")
    return max(_median_seconds(partial(plywave.list_jobs, limit=50, **one)) for one in _FILTERS)


def _print_solutions(job: plywave.Job, limit: int) -> Measurement:
    line = f'"$0" solutions {job.id} --limit {limit} | grep -c ^rank'
    run = measure(["sh", "-c", line, PLYWAVE])
    check(int(run.output) == limit, f"{run.output} solutions were printed, of {limit}")
    return run


def _make_jobs(bench: Bench) -> tuple[list[Path], str]:
    """The exports of Klotski, the pegs and a table of distances; and a table of their sizes."""
    klotski, pegs = plywave.solve("klotski"), plywave.solve("peg:english", symmetry=True)
    tiles = plywave.explore("tiles:4x3", keep=True)
    check((klotski.solution_count, pegs.solution_count) == (274176000, PEG_SOLUTIONS), "the counts")
    check_levels("tiles:4x3", [level.states for level in tiles.stats().distances])
    files = [bench.folder / f"{name}.plywave" for name in ("klotski", "pegs", "tiles")]
    for job, file in zip((klotski, pegs, tiles), files, strict=True):
        job.export(file)
    distance = files[2].stat().st_size / tiles.states
    few, many = (_print_solutions(klotski, limit) for limit in (50_000, 1_000_000))
    growth = many.peak_bytes / few.peak_bytes
    bench.at_most("tiles:4x3: a stored distance", 2, distance, " bytes")
    bench.at_most("Printing a million solutions: memory beside 50,000", 1.1, growth)
    sizes = {
        "The solution graph of the pegs, exported": megabytes(files[1].stat().st_size),
        "A stored distance of tiles:4x3": f"{distance:.2f} bytes",
        "Printing a million of Klotski's solutions": seconds(many.wall_seconds),
        "The memory for that, beside printing 50,000": times(growth),
    }
    return files, facts(sizes)


def _measure(bench: Bench) -> Figures:
    files, sizes = _make_jobs(bench)
    columns, hints, lists = {}, [], []
    with PostgreSQL() as server:
        urls = {"SQLite": f"sqlite:///{bench.folder}/jobs.db", "PostgreSQL": server.new_database()}
        for database, url in urls.items():
            with patch.dict(os.environ, PLYWAVE_DATABASE_URL=url):
                klotski, pegs, tiles = map(plywave.import_job, files)
                columns[f"Klotski, {database}"] = _ask_all(klotski)
                columns[f"Pegs, {database}"] = _ask_all(pegs)
                hints.append(_hint(tiles))
                lists.append(_slowest_list(url))
            bench.at_most(f"tiles:4x3, {database}: a hint", 100, 1000 * hints[-1], " ms")
            bench.at_most(f"100,000 jobs, {database}: a list", 500, 1000 * lists[-1], " ms")
    for title, column in columns.items():
        bench.at_most(f"{title}: the slowest question", 50, 1000 * max(column), " ms")
    questions = zip(_QUESTIONS, *(map(milliseconds, one) for one in columns.values()), strict=True)
    large = [
        ["A hint among all positions of tiles:4x3", *map(milliseconds, hints)],
        [
            "The slowest of eight filters and orders, for 50 of 100,000 jobs",
            *map(milliseconds, lists),
        ],
    ]
    blanks = {
        "postgresql": "PostgreSQL " + version_of(find("postgres"), "--version").split()[2],
        "questions": table(["Question", *columns], questions),
        "large": table(["What", *urls], large),
        "sizes": sizes,
    }
    return Figures(blanks)


SECTION = Section("stored_results", "Stored results", 110, _TEXT, _measure)
