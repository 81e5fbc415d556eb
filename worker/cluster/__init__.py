"""A worker as a Celery process, and how it is heard through Redis."""
