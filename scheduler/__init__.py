"""Which tasks come next, the ledger of those under way, the job queue, and the two engines."""

import logging

# A command that runs a job by itself shows progress instead.
logging.getLogger(__name__).addHandler(logging.NullHandler())
