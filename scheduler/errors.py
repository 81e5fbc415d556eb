"""What can go wrong with running a job."""

from plywave.common.errors import PlywaveError


class EngineError(PlywaveError):
    """The engine cannot start or cannot go on."""


class TaskError(Exception):
    """The job cannot go on, as when a task has failed on every try."""


class InUseError(Exception):
    """A living process holds the job's folder."""
