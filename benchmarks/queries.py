"""Questions about stored jobs, on SQLite and PostgreSQL. Each is put to a job fetched anew."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median
from typing import Any
from unittest.mock import patch

from sqlalchemy import text

import plywave
from plywave.client.connection import connect_to_database
from plywave.db.models import JobRow

from bench import Bench, print_table
from measure import measure
from support.executable import PLYWAVE
from support.published import LEVELS, PEG_SOLUTIONS
from support.servers import PostgreSQL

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


def _milliseconds(ask: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        began = time.perf_counter()
        ask()
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def queries(bench: Bench) -> None:
    jobs = plywave.solve("klotski"), plywave.solve("peg:english", symmetry=True)
    table = plywave.explore("tiles:4x3", keep=True)
    if [job.solution_count for job in jobs] != [274176000, PEG_SOLUTIONS]:
        sys.exit("WRONG counts")
    if [level.states for level in table.stats().distances] != LEVELS["tiles:4x3"]:
        sys.exit("WRONG distances")
    files = [bench.folder / f"{job.id}.plywave" for job in (*jobs, table)]
    for job, file in zip((*jobs, table), files, strict=True):
        job.export(file)
    sizes = [file.stat().st_size for file in files]
    bench.at_most("tiles:4x3: a stored distance", 2, sizes[2] / table.states, " bytes")
    print(f"The solution graph of peg:english takes {sizes[1] / 1e6:.0f} MB.\n")
    _stream(bench, jobs[0].id)

    rows: dict[str, list[str]] = {question: [] for question in _QUESTIONS}
    with PostgreSQL() as server:
        urls = f"sqlite:///{bench.folder}/queries.db", server.new_database()
        for name, url in zip(("SQLite", "PostgreSQL"), urls, strict=True):
            with patch.dict(os.environ, PLYWAVE_DATABASE_URL=url):
                *solved, table = map(plywave.import_job, files)
                for job in solved:
                    times = _ask_all(job)
                    bench.at_most(
                        f"{job.name}, {name}: the slowest question", 50, max(times), " ms"
                    )
                    for row, taken in zip(rows.values(), times, strict=True):
                        row.append(f"{taken:.0f} ms")
                bench.at_most(f"tiles:4x3, {name}: a hint", 100, _hint(table), " ms")
                bench.at_most(f"100,000 jobs, {name}: the slowest list", 500, _listing(), " ms")
    titles = [f"{job}, {on}" for on in ("SQLite", "PostgreSQL") for job in ("Klotski", "Pegs")]
    print_table(["Question", *titles], *([question, *row] for question, row in rows.items()))


def _ask_all(job: plywave.Job) -> list[float]:
    moves = next(job.random_solutions(seed=1)).moves[:10]

    def ask(question: str) -> object:
        return _QUESTIONS[question](plywave.get_job(job.id), moves)

    return [_milliseconds(partial(ask, question)) for question in _QUESTIONS]


def _hint(table: plywave.Job) -> float:
    """Half of these have the wrong parity, and so are unreachable."""

    def ask() -> plywave.Hint:
        tiles = list(map(str, _random.sample(range(12), 12)))
        position = "\n".join(" ".join(tiles[at : at + 4]) for at in (0, 4, 8))
        return plywave.get_job(table.id).hint(position)

    return max(_milliseconds(ask) for _ in range(5))


def _listing() -> float:
    """Copies of one real job's row."""
    made = {"name": "'job ' || n", "token": "'copy' || n", "cost": "n % 100", "fingerprint": "NULL"}
    names = [column.name for column in JobRow.__table__.c if column.name != "id"]
    values = ", ".join(made.get(name, name) for name in names)
    numbers = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 100000)"
    copy = f"INSERT INTO jobs ({', '.join(names)}) SELECT {values} FROM jobs, t WHERE id = 1"
    with connect_to_database().database.session(writes=True) as session:
        session.execute(text(f"{numbers} {copy}"))
    return max(_milliseconds(partial(plywave.list_jobs, limit=50, **one)) for one in _FILTERS)


def _stream(bench: Bench, job_id: int) -> None:
    def counted(limit: int) -> Any:
        line = f'"$0" solutions {job_id} --limit {limit} | grep -c ^rank'
        run = measure(["sh", "-c", line, PLYWAVE], bench.environment)
        if int(run.output) != limit:
            raise subprocess.CalledProcessError(1, line)
        return run

    few, many = counted(50_000), counted(1_000_000)
    what = f"A million solutions, printed in {many.wall_seconds:.0f} s: memory beside 50,000"
    bench.at_most(what, 1.1, many.peak_bytes / few.peak_bytes, " times")
