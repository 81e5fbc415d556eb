"""What can go wrong with SQL."""


class DatabaseError(Exception):
    """The database cannot be used. The message holds no password."""


class DatabaseUnavailableError(DatabaseError):
    """It is down, locked or full. The same call may work later."""


class UnstorableTextError(DatabaseError):
    """The database's encoding lacks a letter."""


class DeletedError(Exception):
    """The job was deleted while it was being read."""


class SupersededError(Exception):
    """The job or the lead is no longer ours. Nothing was written."""
