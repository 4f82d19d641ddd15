"""Format 2: an event's key holds its time and not its owner, and a call's question is stored as a thread's is."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

DATED_KINDS = ("comment", "issue", "pull_opened", "assigned", "review", "review_requested")


def upgrade() -> None:
    _change_keys()
    _change_questions()
    op.drop_table("access")  # remembered rights, which are now asked of Gitea each time


def _change_questions() -> None:
    jobs = sa.table(
        "jobs", sa.column("id"), sa.column("kind"), sa.column("payload", sa.JSON), sa.column("saved", sa.JSON)
    )
    connection = op.get_bind()
    for job in connection.execute(sa.select(jobs).where(jobs.c.kind == "call")).all():
        result = job.saved.get("result", {})
        if old := result.get("awaits"):
            point = {"text": result["message"], "options": old["options"]}
            new = {"kind": "change", "request": job.payload["text"], "points": [point], "settled": old["settled"]}
            saved = job.saved | {"result": result | {"awaits": new}}
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(saved=saved))


def _change_keys() -> None:
    jobs = sa.table("jobs", sa.column("id"), sa.column("key"), sa.column("kind"), sa.column("written_at"))
    connection = op.get_bind()
    new_keys: dict[str, int] = {}
    for job in connection.execute(sa.select(jobs).order_by(jobs.c.id)).all():
        if found := re.fullmatch(r"\d+/(\d+#.*?)(:found)?", job.key, re.DOTALL):
            moment = f"@{int(job.written_at)}" if job.kind in DATED_KINDS else ""
            # Of an event that was answered twice after a transfer, the second job keeps its old key.
            new_keys.setdefault(f"{found[1]}{moment}{found[2] or ''}", job.id)
    if new_keys:
        renaming = jobs.update().where(jobs.c.id == sa.bindparam("job")).values(key=sa.bindparam("new"))
        connection.execute(renaming, [{"job": job_id, "new": key} for key, job_id in new_keys.items()])
