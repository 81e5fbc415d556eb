"""The public functions that make, find and steer jobs."""

from collections.abc import Callable, Iterable
from typing import Any, Unpack, cast, overload

from plywave.client.connection import connect
from plywave.client.local import service_redis
from plywave.client.waiting import wait_for_all
from plywave.common.checks import check_tags
from plywave.common.errors import InputError, JobError
from plywave.common.job_spec import LIMITS, ONLY_EXPLORING, JobSpec, Mode, mode_of
from plywave.common.options import check_names, check_options
from plywave.common.progress import Listener
from plywave.common.settings import read_settings
from plywave.jobs.filters import Filters, Words, check_filters
from plywave.jobs.job import Job
from plywave.jobs.progress_line import listening
from plywave.jobs.submission import Source, Submission, check_all_options, submission_of
from plywave.jobs.wishes import wish_submission, without_a_wish
from plywave.worker.protocol.status import Worker


def solve(
    puzzle: Source, *, all: bool = False, progress: Listener | bool | None = None, **options: Any
) -> Job:
    """Find every cheapest solution, or with `all` every plan that costs at most the budget.

    `puzzle` is a path, a catalogue name, a family with a size, a puzzle's own text, a dict of
    a family's keys, or a Puzzle. The options are those of `plywave solve`. A job that proves there
    is no solution, or stops at a limit, is returned like any other; one that fails raises JobError.
    """
    return _solved(_submission(puzzle, "all" if all else "solve", options), progress)


def explore(puzzle: Source, *, progress: Listener | bool | None = None, **options: Any) -> Job:
    """Count the reachable positions, or `keep` their distances. The file's budget is ignored.

    With `all_starts`, count and keep instead every position that can reach the goal.
    """
    return _solved(_submission(puzzle, "explore", options), progress)


def census(family: str, *, progress: Listener | bool | None = None, **options: Any) -> Job:
    """Search every board of a kind and size, such as "rush:5x5", and store the hardest.

    The options are those of `plywave census`.
    """
    return _solved(wish_submission("census", family, None, options), progress)


def submit(
    puzzle: Source | None = None,
    *,
    all: bool = False,
    explore: bool = False,
    census: bool = False,
    generate: bool = False,
    **options: Any,
) -> Job:
    """Queue a job for the service, whether or not one is running, and return at once.

    With `census` or `generate`, it takes the arguments of the function of that name.
    """
    mode = mode_of(all, explore, any(map(options.get, ONLY_EXPLORING)), census, generate)
    if census or generate:
        spec = wish_submission(mode, puzzle, options.pop("like", None), options).spec
    else:
        spec = _submission(cast(Source, puzzle), mode, without_a_wish(options)).spec
    return connect().submit(spec)


def get_job(job_id: int) -> Job:
    return connect().job(job_id)


def list_jobs(**filters: Unpack[Filters]) -> list[Job]:
    """The stored jobs, by default newest first. The filters are those of `plywave jobs`."""
    wanted = check_filters(filters)
    return list(connect().matching(wanted))


@overload
def watch(job_id: int, *, progress: Listener | bool | None = None) -> Job: ...  # type: ignore[overload-overlap]
@overload
def watch(
    job_id: int | Iterable[int] = (),
    *more_ids: int,
    tag: Words = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Job]: ...
def watch(job_id: Any = (), *more_ids: int, tag: Words = None, progress: Any = None) -> Any:
    """Wait until the job ends, through any pause. One that has failed raises JobError.

    With several ids, a list of them or a `tag`, wait for all those jobs, and return them however
    they have ended. `progress` is then called with how many have, and how many there are.
    """
    client, tags = connect(), check_tags(tag)
    is_a_list = isinstance(job_id, Iterable) and not isinstance(job_id, str)
    if is_a_list or more_ids or tags:
        if job_id == () and not (more_ids or tags):
            raise InputError("give a job's id, several ids, or a tag")
        ids = [*(job_id if is_a_list else [job_id]), *more_ids]
        return wait_for_all(client, ids, tags, progress if callable(progress) else None)
    with listening(progress) as listener:
        return _unless_failed(client.watch(client.job(job_id).id, listener))


def pause(job_id: int) -> Job:
    """Hold a job. It keeps its finished levels and tasks."""
    return connect().pause(job_id)


def cancel(job_id: int) -> Job:
    """End a job for good, and free its states. Its level sizes stay."""
    return connect().cancel(job_id)


def delete(job_id: int) -> None:
    """Remove a job with all that it stored. One that is queued or running is cancelled first."""
    connect().delete(job_id)


def resume(job_id: int, *, progress: Listener | bool | None = None, **options: Any) -> Job:
    """Go on with a paused, stopped or failed job. The options are the limits, and `workers`.

    A limit that is given replaces the job's own.
    A job of the service, or of a command that still waits for it, is queued and returned at once.
    Any other runs in this process, as in `solve`.
    """
    check_names(options, [*LIMITS, "workers"])
    options = check_options(JobSpec, options)
    with listening(progress) as listener:
        job = connect().resume(job_id, options, listener)
    return job if job.service else _unless_failed(job)


def list_workers() -> list[Worker]:
    """The living workers of the service; none if there is no service."""
    settings = read_settings()
    # Without a server this needs only Redis, and must work while the database is down.
    source = connect() if settings.url else service_redis(settings)
    return source.workers() if source else []


def _submission(puzzle: Source, mode: Mode, options: dict[str, Any]) -> Submission:
    return submission_of(puzzle, *check_all_options(mode, options))


def _solved(submission: Submission, progress: Listener | bool | None) -> Job:
    with listening(progress) as listener:
        return _unless_failed(connect().solve(submission, listener))


def _unless_failed(job: Job) -> Job:
    if job.status == "failed":
        raise JobError(f"job {job.id} failed: {job.message}", job.id)
    return job
