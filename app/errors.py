"""The exceptions of the public API."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral

from plywave.db.errors import DatabaseError, DeletedError, UnstorableTextError
from plywave.puzzles.errors import PuzzleError, quote, unknown
from plywave.scheduler.errors import EngineError
from plywave.store.errors import LostDataError, StoreError

MAX_NUMBER = 10**18  # fits an SQL integer


class PlywaveError(Exception):
    """Anything that plywave refuses or cannot do. The message is one line, meant for users."""


class InputError(PlywaveError, ValueError):
    """A puzzle, option, job id or rank that cannot be used. Nothing was stored."""


class NoSuchJobError(InputError):
    pass


class JobError(PlywaveError):
    """A job failed. It is stored under `job_id`, with the levels that it finished."""

    def __init__(self, message: str, job_id: int) -> None:
        super().__init__(message, job_id)
        self.job_id = job_id

    def __str__(self) -> str:
        return str(self.args[0])


def check_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {quote(value)}")
    if int(value) < least:
        raise InputError(f"{name} must be at least {least}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} must be at most {most:,}")
    return int(value)


def choose(what: str, word: object, choices: Sequence[str]) -> str:
    if str(word).lower() not in choices:
        raise InputError(unknown(what, str(word), choices))
    return str(word).lower()


@contextmanager
def public_errors(job_id: int | None = None) -> Iterator[None]:
    """Raise the errors of the parts below as those of the API."""
    try:
        yield
    except (PuzzleError, UnstorableTextError) as error:
        raise InputError(str(error)) from None
    except DeletedError as error:
        raise NoSuchJobError(str(error)) from None
    except (DatabaseError, EngineError, StoreError) as error:
        if job_id is not None and isinstance(error, LostDataError):
            advice = "search again with --fresh, and delete this job"
            raise PlywaveError(f"job {job_id}: {error}; {advice}") from error
        raise PlywaveError(str(error)) from error
