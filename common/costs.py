"""The engine counts costs in whole numbers. A puzzle's own may have decimal places."""

from decimal import Decimal
from typing import overload

Cost = int | Decimal

MAX_BUDGET = 10**15  # every cost stays exact as a JSON number
MAX_DECIMALS = 6


def in_units(cost: int, decimals: int) -> Cost:
    return Decimal(f"{Decimal(cost).scaleb(-decimals).normalize():f}") if decimals else cost


@overload
def as_number(cost: Cost) -> int | float: ...
@overload
def as_number(cost: None) -> None: ...
def as_number(cost: Cost | None) -> int | float | None:
    """A cost as a JSON number. A float keeps 15 digits exactly."""
    if cost is None:
        return None
    return int(cost) if cost == int(cost) else float(cost)


def decimals_of(number: Decimal) -> int:
    return max(0, -int(number.normalize().as_tuple().exponent))
