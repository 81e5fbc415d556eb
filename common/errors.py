"""The exceptions of the public API. Every error that a user can meet is one of these."""


class PlywaveError(Exception):
    """Anything that plywave refuses or cannot do. The message is one line, meant for users."""


class InputError(PlywaveError, ValueError):
    """A puzzle, option, job id or rank that cannot be used. Nothing was stored."""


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
