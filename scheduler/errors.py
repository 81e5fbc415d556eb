"""What can go wrong with running a job."""


class EngineError(Exception):
    """The engine cannot start or cannot go on."""


class TaskError(Exception):
    """A task failed on every attempt."""


class InUseError(Exception):
    """A living process holds the job's folder."""
