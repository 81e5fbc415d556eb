"""Share the workers' time among jobs, by start-time fair queuing."""

from collections.abc import Iterable
from dataclasses import dataclass

# A job that waits for the last task of a level may catch up this much afterwards.
_CREDIT_SECONDS = 1.0


def weight(priority: int) -> float:
    """A job's share of the time.

    Priority 1 gets twice that of 0, -1 half, and none gets nothing.
    """
    return 1.0 + priority if priority >= 0 else 1 / (1 - priority)


@dataclass
class Account:
    priority: int
    used: float  # worker seconds, divided by the weight
    task_seconds: float = 0.01  # its last task took this long, so the next is charged the same


class FairShare:
    def __init__(self) -> None:
        self._clock = 0.0

    def open_account(self, priority: int) -> Account:
        """A new job's account.

        It owes nothing and is owed nothing, however long others have run.
        """
        return Account(priority, self._clock)

    def charge_next(self, accounts: Iterable[Account]) -> Account:
        """Choose the account whose task goes next, and charge it for that task."""
        account = min(accounts, key=lambda account: (account.used, -account.priority))
        self._clock = max(self._clock, account.used)
        start = max(account.used, self._clock - _CREDIT_SECONDS)
        account.used = start + account.task_seconds / weight(account.priority)
        return account
