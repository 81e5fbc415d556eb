"""The exceptions of the public API. Every error that a user can meet is one of these."""

from plywave.common.phrases import Phrase


class PlywaveError(Exception):
    """Anything that plywave refuses or cannot do. The message is one line, meant for users."""


class InputError(PlywaveError, ValueError):
    """A puzzle, option, job id or rank that cannot be used. Nothing was stored."""

    field: str | None = None  # the option whose value is at fault


class BadValueError(InputError):
    """A value that fails its check. `subject` names the value, and `problem` reads on from that."""

    def __init__(self, subject: str, problem: str = "") -> None:
        super().__init__(Phrase(subject, f" {problem}" if problem else ""))
        self.subject, self.problem = subject, problem


class NoSuchJobError(InputError):
    """No job has that id, or the job was deleted while it was being read."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self.cause = cause  # without advice, which may not suit every caller


class JobError(PlywaveError):
    """A job failed. It is stored under `job_id`, with the levels that it finished."""

    def __init__(self, message: str, job_id: int) -> None:
        super().__init__(message, job_id)
        self.job_id = job_id

    def __str__(self) -> str:
        return str(self.args[0])


class PlywaveWarning(UserWarning):
    """Something was done, but not quite as it was asked for."""
