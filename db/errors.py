"""What can go wrong with SQL."""


class DatabaseError(Exception):
    """The database cannot be used. The message holds no password."""


class DatabaseUnavailableError(DatabaseError):
    """It is down, locked or full. The same call may work later."""


class SupersededError(Exception):
    """The job or the lead is no longer ours. Nothing was written."""
