"""What can go wrong in a user's compiled code."""

RAISED = -(2**63)  # what a checked kernel returns in place of an exception
# Our own reasons not to compile. Numba passes them on deep within its message.
INVERTED_TRUTH = "~ is used on a truth value"
NOT_WORDS = "a state or a cost is not made of whole numbers"


class UserCodeError(Exception):
    """A user's function cannot be compiled, or has failed once compiled."""

    def __init__(
        self, cause: str, file: str | None = None, line: int | None = None, is_check: bool = False
    ) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line
        self.is_check = is_check  # one of our checks has failed, and the cause says all
