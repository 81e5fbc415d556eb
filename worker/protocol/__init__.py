"""What the scheduler and the workers both know. It needs neither NumPy nor Celery."""
