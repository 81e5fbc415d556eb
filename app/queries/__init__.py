"""Questions about a finished job. They need only its records: no Redis and no worker."""
