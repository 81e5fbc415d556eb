"""A job as users know it: what they submit, what they get back, and lists and exports of jobs."""
