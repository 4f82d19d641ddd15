"""`smid jobs`."""

from datetime import datetime

from bot.core.errors import SmidError
from bot.store.queue import Queue
from bot.store.tables import Job
from bot.wiring import open_database
from config.settings import Settings


def list_jobs(settings: Settings, retry: list[int], everything: bool) -> None:
    queue = Queue(open_database(settings))
    for job_id in retry:
        if not queue.retry(job_id):
            raise SmidError(f"Job {job_id} does not exist or has not failed.")
        print(f"Job {job_id} will run again.")
    jobs = (
        []
        if retry
        else queue.newest(
            Job.repo_id != 0, Job.is_listed | (Job.state != "done") if everything else Job.state != "done"
        )
    )
    for job in reversed(jobs):
        where = f"repository {job.repo_id}" + (f" #{job.thread}" if (job.thread or 0) > 0 else "")
        print(
            (
                f"{job.id:>7}  {datetime.fromtimestamp(job.created_at):%Y-%m-%d %H:%M:%S}  {job.state:<7}  "
                f"{job.kind:<11}  {where}  {job.error if job.state != 'done' else ''}"
            ).rstrip()
        )
    if not (jobs or retry):
        print("No job is waiting, running or failed.")
