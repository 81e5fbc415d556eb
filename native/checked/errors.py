"""What can go wrong in a user's compiled code."""

from collections.abc import Iterable

RAISED = -(2**63)  # what a checked kernel returns in place of an exception
# Our own reasons not to compile. Numba passes them on, deep within a long message of its own.
INVERTED_TRUTH = "~ is used on a truth value"
NOT_WORDS = "a state or a cost is not made of whole numbers"
TYPE_TEST = "it uses isinstance"
# What the checks say at run time.
OVERFLOWS = "a number overflows 64 bits once compiled; keep it below 2**63, or mask it with &"
BECOMES_A_FLOAT = (
    "a whole number past 2**53 becomes a float once compiled, and loses digits; keep it apart "
    "from floats: write 2**63 - 1 for math.inf, // for /, and int(...) around a uint64"
)
NOT_FINITE = "a function has no finite result; test its argument first"
NOT_WHOLE = "an infinite or huge float has no whole number in 64 bits; test for it first"


def does_not_fit(name: str) -> str:
    """The message for a number that does not fit `name`, the NumPy type that plain Python uses."""
    if name.startswith("float"):
        return f"plain Python would round a number to NumPy's {name}; use float() or float64"
    return (
        f"a number does not fit NumPy's {name}, so plain Python would wrap it or fail; put "
        "int(...) around each number or test that comes from an array, or use an array of int64"
    )


def refused(classes: Iterable[type]) -> str:
    names = " and ".join(one.__name__ for one in classes)
    return f"NumPy refuses this for {names}; put int(...) around each operand"


def changes_when_kept(name: str) -> str:
    return (
        f"a number changes when it is made {name}, the one type that its list, array or "
        "variable has once compiled; fill that with numbers of a type that holds them all"
    )


class UserCodeError(Exception):
    """A user's function cannot be compiled, or has failed once compiled."""

    def __init__(
        self, cause: str, file: str | None = None, line: int | None = None, is_check: bool = False
    ) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line
        self.is_check = is_check  # whether one of our checks failed, so that `cause` says all
