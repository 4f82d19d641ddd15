"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "access",
        sa.Column("repo_id", ID, autoincrement=False, nullable=False),
        sa.Column("user_id", ID, autoincrement=False, nullable=False),
        sa.Column("can_read", sa.Boolean(), nullable=False),
        sa.Column("can_push", sa.Boolean(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("repo_id", "user_id"),
    )
    op.create_table(
        "hooks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("repo_id", ID, nullable=False),
        sa.Column("owner_id", ID, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("repo_id", ID, nullable=False),
        sa.Column("thread", ID, nullable=True),
        sa.Column("actor_id", ID, nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("written_at", sa.Double(), nullable=False),
        sa.Column("comment_id", ID, nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("not_before", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=False),
        sa.Column("lease_until", sa.Double(), nullable=False),
        sa.Column("runs", ID, nullable=False),
        sa.Column("failures", ID, nullable=False),
        sa.Column("saved", sa.JSON(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("tokens", ID, nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.Column("is_cancelled", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("jobs_newest", "jobs", ["repo_id", "is_listed", "id"], unique=False)
    op.create_index("jobs_of_thread", "jobs", ["repo_id", "state", "thread"], unique=False)
    op.create_index(
        "jobs_one_per_thread",
        "jobs",
        ["repo_id", "thread", "lane"],
        unique=True,
        sqlite_where=sa.text("state = 'running'"),
        postgresql_where=sa.text("state = 'running'"),
    )
    op.create_index("jobs_to_run", "jobs", ["state", "lane", "due"], unique=False)
    op.create_index("jobs_tokens", "jobs", ["repo_id", "tokens"], unique=False)
    op.create_table(
        "log",
        sa.Column("id", ID, nullable=False),
        sa.Column("repo_id", ID, nullable=False),
        sa.Column("thread", ID, nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("actor_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("log_of_actor", "log", ["actor_id", "created_at"], unique=False)
    op.create_index("log_of_job", "log", ["job_id"], unique=False)
    op.create_index("log_of_thread", "log", ["repo_id", "thread", "id"], unique=False)
    op.create_table(
        "proposals",
        sa.Column("id", ID, nullable=False),
        sa.Column("repo_id", ID, nullable=False),
        sa.Column("thread", ID, nullable=False),
        sa.Column("number", ID, nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("asker_id", ID, nullable=False),
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("changes", sa.LargeBinary(), nullable=False),
        sa.Column("base_branch", sa.Text(), nullable=False),
        sa.Column("base_commit", sa.Text(), nullable=False),
        sa.Column("pull_number", ID, nullable=False),
        sa.Column("comment_id", ID, nullable=False),
        sa.Column("comment_digest", sa.Text(), nullable=False),
        sa.Column("replaced_at", ID, nullable=False),
        sa.Column("approval_job_id", ID, nullable=False),
        sa.Column("approver", sa.Text(), nullable=False),
        sa.Column("approved_at", sa.Double(), nullable=False),
        sa.Column("new_branch", sa.Text(), nullable=True),
        sa.Column("parent_commit", sa.Text(), nullable=False),
        sa.Column("is_closed", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("repo_id", "new_branch"),
        sa.UniqueConstraint("repo_id", "thread", "number"),
    )
    op.create_index("proposals_by_state", "proposals", ["repo_id", "state"], unique=False)
    op.create_index("proposals_of_pull", "proposals", ["repo_id", "pull_number"], unique=False)
    op.create_table(
        "state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
