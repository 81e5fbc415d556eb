"""What runs the tasks: threads, or Celery workers."""
