"""The strategies. A new one needs its name in job_spec.STRATEGIES, and a module of that name."""

from importlib import import_module

from plywave.common.checks import check_choice
from plywave.common.job_spec import STRATEGIES
from plywave.scheduler.plan.strategies.base import Strategy


def strategy_named(name: str) -> type[Strategy]:
    """The module `bounded` holds the class `Bounded`, and so on."""
    name = check_choice("strategy", name, STRATEGIES)  # it may come from the database
    found: type[Strategy] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return found
