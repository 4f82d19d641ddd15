"""The one Celery task. It carries no work: the database holds the jobs, so a lost or repeated message does no harm."""

from celery import Task, shared_task


@shared_task(name="run_jobs", bind=True, ignore_result=True)  # type: ignore[untyped-decorator]
def run_jobs(task: Task, lane: str) -> None:
    task.app.runner.drain(lane)
