"""The tasks as plain functions, and the thin Celery app around them."""
