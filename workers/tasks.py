"""The Celery task. It carries only a job's id, so a lost or repeated message does no harm."""

from celery import Task, shared_task


@shared_task(name="run_job", bind=True, ignore_result=True)  # type: ignore[untyped-decorator]
def run_job(task: Task, job_id: int, lane: str) -> None:
    task.app.runner.run(job_id, lane)
