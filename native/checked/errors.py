"""What can go wrong in a user's compiled code."""

RAISED = -(2**63)  # what a checked kernel returns in place of an exception


class UserCodeError(Exception):
    """A user's function cannot be compiled, or has failed once compiled."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line
