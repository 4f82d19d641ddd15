"""The database: jobs, thread logs, proposals and hooks."""
