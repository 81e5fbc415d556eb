"""The exceptions of the public API."""

from collections.abc import Iterator
from contextlib import contextmanager

from plywave.common.errors import InputError, NoSuchJobError, PlywaveError
from plywave.db.errors import DatabaseError, DeletedError, UnstorableTextError
from plywave.puzzles.errors import PuzzleError
from plywave.scheduler.errors import EngineError
from plywave.store.errors import LostDataError, StoreError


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
