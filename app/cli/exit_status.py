"""Exit statuses other than 0."""

NO_SOLUTION = 1
DIFFERENT = 1  # from what --expect has
BAD_INPUT = 2
FAILED = 3
INTERRUPTED = 130
