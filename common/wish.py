"""What a census or a pack is asked for: the boards that it goes through, and those it keeps."""

import re
from dataclasses import dataclass

from plywave.common.checks import MAX_NUMBER
from plywave.common.errors import InputError
from plywave.common.options import Value, option, switch, whole
from plywave.common.wording import quote

MAX_BOARDS, MAX_COST, MAX_WALLS = 100_000, 10_000, 4
CENSUS_OPTIONS = ("min_cost", "max_cost", "unique", "minimal", "walls")


def check_suffix(given: object) -> str:
    if not (isinstance(given, str) and re.fullmatch(r"[\w+-]{1,40}", given)):
        raise InputError(f"a file's suffix is a word such as txt, not {quote(given)}")
    return given


@dataclass(frozen=True)
class BoardSize:
    kind: str
    width: int
    height: int
    metric: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.width}x{self.height}"


@dataclass(frozen=True)
class Wish:
    size: BoardSize | None  # None for variations of the job's own puzzle
    max_states: int | None = None  # that a board of a pack may lead to
    is_patient: bool = False  # the user gave a time limit, and not just a server; it never gives up

    min_cost: int = option(
        "Only boards that take at least this many moves.", whole("min-cost", 0, MAX_COST), 0
    )
    max_cost: int | None = option("And at most this many.", whole("max-cost", 0, MAX_COST))
    unique: bool = switch("Only boards with one shortest solution.")
    minimal: bool = switch("Only boards whose cost changes without any one piece.")
    walls: int = option("In a census, up to N walls.", whole("walls", 0, MAX_WALLS), 0)
    count: int | None = option("How many boards a pack has.", whole("count", 1, MAX_BOARDS))
    seed: int | None = option(
        "The same gives the same pack.", whole("seed", -MAX_NUMBER, MAX_NUMBER)
    )
    # These three are for variations.
    pieces: str | None = option("The marks to try taking away.", Value("MARKS"))
    floor: str | None = option("The mark that a piece leaves behind.", Value("MARK"))
    suffix: str | None = option("Of a new level's file.", Value("TEXT", str, check_suffix))
