"""Move a finished job between databases, as a ZIP file of `job.json` and `pages`.

A census or a pack also has `boards`: lines of JSON, each with some boards of one cost.
"""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter
from typing import IO, Annotated, Any

import msgspec

from plywave.common.checks import CONTROL
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord, outcome
from plywave.common.options import check_options
from plywave.common.units import from_digits, to_digits
from plywave.common.version import VERSION
from plywave.common.wish import MAX_COST, Wish
from plywave.db import job_json
from plywave.db.boards import BoardCount, BoardGroup, NewBoards
from plywave.db.database import Database
from plywave.db.errors import UnstorableTextError
from plywave.db.jobs import Jobs, NewJob
from plywave.db.partial_levels import last_whole_cost_of
from plywave.db.results import GraphPage, LevelCount
from plywave.home import files
from plywave.jobs.wishes import check_size
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.plugins import HasPlugin
from plywave.queries.boards import BOARDS_A_READ, Boards
from plywave.queries.pages import checked_rows
from plywave.queries.stored import StoredJob
from plywave.store.errors import LostDataError

FORMAT, FORMAT_WITH_BOARDS = 1, 2  # so that earlier versions go on reading all that they can
_MAX_MANIFEST_BYTES = 2**28
_MAX_PAGE_BYTES = 2**26


class _Manifest(msgspec.Struct):
    job: dict[str, Any]
    levels: dict[int, int]
    solution_counts: dict[int, str]
    distance_counts: dict[int, int]
    pages: list[tuple[int, bytes, int]]  # each one's remaining cost, first key and length
    format: int
    plywave: str | None = None  # the version that wrote it
    plugin: dict[str, str | None] | None = None  # the file and the checksum of a puzzle in Python
    partial_levels: list[int] | None = None  # their costs; the first exports do not say
    board_counts: list[BoardCount] = []


class _Line(msgspec.Struct, array_like=True):
    cost: int
    texts: list[str]
    sizes: list[Annotated[int, msgspec.Meta(ge=1, le=2**62)] | None]


def write(stored: StoredJob, file: IO[bytes]) -> None:
    stored.require_done()
    results, job_id, index = stored.results, stored.record.id, []
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("pages", "w", force_zip64=True) as pages:
            for entry, data in stored.pages.raw():
                index.append((entry.remaining, entry.first_key, pages.write(data)))
        if stored.record.spec.wish:
            _write_boards(stored, archive)
        counts = {cost: to_digits(n) for cost, n in results.solution_counts(job_id).items()}
        levels = results.levels(job_id)
        tables = {one.cost: one.states for one in levels}, counts, results.distance_counts(job_id)
        partial = [one.cost for one in levels if one.partial]
        manifest = _Manifest(
            job_json.to_json(stored.record),
            *tables,
            index,
            FORMAT_WITH_BOARDS if stored.record.spec.wish else FORMAT,
            VERSION,
            _plugin(stored),
            partial,
            stored.board_counts,
        )
        archive.writestr("job.json", msgspec.json.encode(manifest), zipfile.ZIP_DEFLATED)


def read(database: Database, name: files.FileName) -> JobRecord:
    try:
        with zipfile.ZipFile(name) as archive, archive.open("pages") as pages:
            if archive.getinfo("pages").compress_type != zipfile.ZIP_STORED:
                raise ValueError("its pages were compressed again")
            manifest = _manifest(archive)
            job, words = _job(manifest)
            counts = {cost: from_digits(n) for cost, n in manifest.solution_counts.items()}
            if sum(counts.values()) != (job.solution_count or 0) or not (
                manifest.levels or job.spec.wish
            ):
                raise ValueError("its counts do not add up")
            token = next(database.new_tokens())
            job = replace(job, token=token, **outcome(job.goal_positions, counts))
            tables = _levels(manifest, job), counts, manifest.distance_counts
            new = NewJob(job, *tables, _pages(manifest, pages, words))
            if job.spec.wish:
                new.new_boards = NewBoards(manifest.board_counts, _boards(manifest, job, archive))
            [job] = Jobs(database).add([new])
    except UnstorableTextError:
        raise
    except OSError as error:
        raise InputError(
            f"{name}: cannot be read: {str(error.strerror or error).lower()}"
        ) from None
    except (
        *(ValueError, ArithmeticError, EOFError, LookupError, LostDataError, RuntimeError),
        *(TypeError, msgspec.DecodeError, zipfile.BadZipFile, zlib.error),
    ) as error:
        raise not_whole(name, error) from None
    return job


def not_whole(name: files.FileName, error: BaseException) -> InputError:
    cause = str(error)[:300].strip('"')
    return InputError(f"{name}: this is not a whole export of a job: {cause}")


def _plugin(stored: StoredJob) -> dict[str, str | None] | None:
    puzzle = stored.puzzle
    if not isinstance(puzzle, HasPlugin):
        return None
    return {"file": puzzle.file, "checksum": puzzle.version}


def _manifest(archive: zipfile.ZipFile) -> _Manifest:
    with archive.open("job.json") as file:
        text = file.read(_MAX_MANIFEST_BYTES + 1)
    if len(text) > _MAX_MANIFEST_BYTES:
        raise ValueError(f"job.json is over the limit of {_MAX_MANIFEST_BYTES >> 20} MiB")
    version = msgspec.defstruct("Version", [("format", int)])
    if msgspec.json.decode(text, type=version) not in map(version, (FORMAT, FORMAT_WITH_BOARDS)):
        raise ValueError("a newer plywave wrote it; upgrade plywave")
    return msgspec.json.decode(text, type=_Manifest)


def _job(manifest: _Manifest) -> tuple[JobRecord, int]:
    job = job_json.from_json(manifest.job)
    stated = job.spec.puzzle
    puzzle = from_definition(stated.definition)
    texts = [value for value in (*manifest.job.values(), puzzle.unit) if isinstance(value, str)]
    modes = ("census", "generate") if job.spec.wish else ("solve", "all", "explore")
    is_finished = job.status == "done" and job.spec.mode in modes
    if wish := job.spec.wish:
        check_options(Wish, vars(wish))
        check_size(job.spec.mode, wish)
    fits = (stated.metric, stated.decimals) == (puzzle.metric, puzzle.decimals)
    if not (is_finished and fits) or any(CONTROL.search(text) or "\n" in text for text in texts):
        raise ValueError("its job is not valid")
    costs = [one.cost for one in manifest.board_counts]
    if costs != sorted(set(costs)) or not all(0 <= cost <= MAX_COST for cost in costs):
        raise ValueError("its counts of boards are not valid")
    if job.pages != len(manifest.pages):
        raise ValueError("it lacks some pages")
    spec = replace(job.spec, puzzle=replace(stated, fingerprint=puzzle.fingerprint()))
    return replace(job, spec=spec, id=0, source_id=None, progress=None), puzzle.words


def _levels(manifest: _Manifest, job: JobRecord) -> list[LevelCount]:
    sizes, partial = manifest.levels, set(manifest.partial_levels or ())
    if manifest.partial_levels is None:
        whole = last_whole_cost_of(job, sizes)
        partial = {cost for cost in sizes if cost > whole}
    return [LevelCount(cost, states, cost in partial) for cost, states in sizes.items()]


def _pages(manifest: _Manifest, file: IO[bytes], words: int) -> Iterator[GraphPage]:
    for number, (remaining, first_key, length) in enumerate(manifest.pages, 1):
        checked_rows(data := file.read(max(0, min(length, _MAX_PAGE_BYTES))), first_key, words)
        yield GraphPage(number, remaining, first_key, data)


def _write_boards(stored: StoredJob, archive: zipfile.ZipFile) -> None:
    member = zipfile.ZipInfo("boards")
    member.compress_type = zipfile.ZIP_DEFLATED
    with archive.open(member, "w", force_zip64=True) as file:
        for cost, rows in groupby(Boards(stored).rows(), attrgetter("cost")):
            while some := list(islice(rows, BOARDS_A_READ)):
                line = _Line(cost, [row.text for row in some], [row.states for row in some])
                file.write(msgspec.json.encode(line) + b"\n")


def _boards(manifest: _Manifest, job: JobRecord, archive: zipfile.ZipFile) -> Iterator[BoardGroup]:
    stored = Counter[int]()
    with archive.open("boards") as file:
        while text := file.readline(_MAX_PAGE_BYTES):
            line = msgspec.json.decode(text, type=_Line)
            if len(line.texts) != len(line.sizes) or CONTROL.search("".join(line.texts)):
                raise ValueError("its boards are not valid")
            place = stored.total() if job.spec.mode == "generate" else None
            if line.texts:
                yield BoardGroup(line.cost, stored[line.cost], place, line.texts, line.sizes)
            stored[line.cost] += len(line.texts)
    if stored != Counter({one.cost: one.boards for one in manifest.board_counts}):
        raise ValueError("its counts do not add up")
