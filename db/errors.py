"""What can go wrong with SQL."""

from plywave.common.errors import InputError, PlywaveError


class DatabaseError(PlywaveError):
    """The database cannot be used. The message holds no password."""


class DatabaseUnavailableError(DatabaseError):
    """The database is down, locked or full. The same call may work later."""


class DiskFullError(DatabaseUnavailableError):
    """SQLite has no room on the disk, be it for the data or only for its journal."""


class UnstorableTextError(DatabaseError, InputError):
    """The database's encoding lacks a letter of a text that is to be stored."""


class SupersededError(Exception):
    """This scheduler no longer owns the job, or no longer leads.

    Nothing was written.
    """
