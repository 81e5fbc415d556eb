"""What can go wrong with SQL."""

from plywave.common.errors import InputError, PlywaveError


class DatabaseError(PlywaveError):
    """The database cannot be used. The message holds no password."""


class DatabaseUnavailableError(DatabaseError):
    """The database is down, locked or full. The same call may work later."""


class DiskFullError(DatabaseUnavailableError):
    """SQLite has no room, if only for its journal."""


class UnstorableTextError(DatabaseError, InputError):
    """The database's encoding lacks a letter."""


class SupersededError(Exception):
    """The job or the lead is no longer ours. Nothing was written."""
