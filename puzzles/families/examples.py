"""Optional: puzzles that a family makes from a name and a size, such as hanoi:4x8."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar


class HasExamples(ABC):
    examples: ClassVar[Mapping[str, str]]  # one example's name for each sort, with a line about it

    @classmethod
    @abstractmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        """The keys of the puzzle `name:size`, where `name` begins one of the `examples`."""


def size_pair(size: str) -> tuple[int, int] | None:
    """The two numbers of a size such as 4x8."""
    match = re.fullmatch(r"([0-9]{1,8})\s*[x\xd7]\s*([0-9]{1,8})", size)
    return (int(match[1]), int(match[2])) if match else None
