"""Keep Python from allocating memory at every call that is made from a certain depth.

Python 3.11 keeps its frames in blocks of 16 KiB, and frees a block as soon as it is empty. So a
loop at the end of a block maps and unmaps a new one for each call, thousands of times in one
compilation. Python 3.15 no longer does.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_stack_room(
    function: Callable[Arguments, Result], /, *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """Call a function in a block that has room for over a thousand frames."""
    return function(*arguments, **named)


# A frame of just over 256 KiB gets a block of 512 KiB, and the frames above it use the rest.
with_stack_room.__code__ = with_stack_room.__code__.replace(co_stacksize=2**15)
