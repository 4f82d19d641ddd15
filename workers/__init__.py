"""The job runtime: Celery, running a job, catching up and chores."""
