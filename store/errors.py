"""What can go wrong with a store."""

from plywave.common.errors import PlywaveError


class StoreError(PlywaveError):
    """The store cannot be used, or lacks what it was given."""


class LostDataError(StoreError):
    """Stored states are missing or damaged. They are never read as an empty set."""


class DamagedDataError(LostDataError):
    """Stored states are there, but are not what was written."""


class UnavailableError(StoreError):
    """The store is down or full. The same call may work later."""


class ArchiveError(UnavailableError):
    """A directory or a bucket is down or full."""


class FullError(UnavailableError):
    """Redis has refused a write for want of memory."""
