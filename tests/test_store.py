import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text, update

from bot import operations as ops
from bot.core.changes import FileChange
from bot.core.errors import SmidError
from bot.flows.calls import Call
from bot.gitea.events import Event
from bot.proposals.records import Details
from bot.store.database import Database
from bot.store.queue import LeaseLostError, Queue
from bot.store.tables import Base, Job


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/smid.sqlite"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres").new_database()
    )


@pytest.fixture
def queue(address):
    database = Database(address)
    database.migrate()
    return Queue(database)


def test_migrations_give_the_tables_even_when_processes_start_at_once(address):

    code = f"from bot.store.database import Database; Database({address!r}).migrate()"
    assert [process.wait() for process in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]] == [0] * 3
    database = Database(address)
    with database.transaction() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []
        session.execute(text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(SmidError, match="newer Smid"):
        database.migrate()


def test_a_thread_runs_in_the_order_written_and_threads_side_by_side(queue):
    for name, thread, written in (("later", 1, 20), ("earlier", 1, 10), ("other", 2, 30)):
        queue.add(name, "comment", {}, repo_id=1, thread=thread, written_at=written)
    assert queue.add("later", "comment", {}) is None
    first, second = queue.claim("quick"), queue.claim("quick")
    assert ({first.key, second.key}, queue.claim("quick")) == ({"earlier", "other"}, None)
    queue.change(first, state="done")
    assert queue.claim("quick").key == "later"


def test_a_busy_repository_does_not_starve_another(queue):
    for number in range(30):
        queue.add(f"busy {number}", "comment", {}, repo_id=1, thread=number)
    queue.add("quiet", "comment", {}, repo_id=2, thread=1)
    assert "quiet" in [queue.claim("quick").key for _ in range(10)]
    assert queue.claim("quick", busy_with=[1, 1]) is None


def test_each_job_is_claimed_once(queue):
    for number in range(40):
        queue.add(str(number), "comment", {}, repo_id=1, thread=number % 20)
    with ThreadPoolExecutor(6) as pool:
        claimed = [job for job in pool.map(queue.claim, ["quick"] * 60) if job]
    assert sorted(job.thread for job in claimed) == list(range(20))


def test_a_lost_job_returns_and_its_old_worker_can_do_nothing(queue):
    queue.add("a", "comment", {})
    old = queue.claim("quick")
    queue.sweep()
    assert queue.claim("quick") is None
    with queue._database.transaction() as session:
        session.execute(update(Job).values(lease_until=time.time() - 1))
    queue.sweep()
    assert queue.claim("quick").id == old.id
    with pytest.raises(LeaseLostError):
        queue.change(old, state="done")


def test_what_format_1_stored_still_opens():
    actor = {"id": 2, "login": "anna"}
    event = {
        "kind": "comment",
        "repo_id": 1,
        "owner_id": 1,
        "actor": actor,
        "written_at": 1.0,
        "thread": 3,
        "subject": "9",
        "can_push": True,
    }
    assert msgspec.convert(event, Event).key == "1/1#3:comment:9"
    assert msgspec.convert(
        {"verb": "ask", "caller": actor, "text": "?", "repo_ids": [1], "content": ""}, Call
    ).repo_ids == [1]
    operations = [
        {"operation": "ReplaceText", "old": "a", "new": "b", "path": "p", "key": "k", "picks": [0]},
        {"operation": "SetTranslation", "key": "k", "locale": "nl", "text": "t"},
        {"operation": "ExtractText", "text": "t", "path": "p", "key": "k", "picks": [1]},
        {"operation": "RenameRoute", "old": "a", "new": "b"},
        {"operation": "RenameView", "old": "a", "new": "b"},
        {
            "operation": "SetRule",
            "field": "f",
            "rule": "r",
            "path": "p",
            "function": "g",
            "remove": True,
            "with_form": True,
        },
        {"operation": "SetMiddleware", "route": "GET /", "middleware": "m", "remove": True},
        {"operation": "SetConfig", "key": "k", "value": 1},
        {"operation": "EditFile", "path": "p", "old": "a", "new": "b"},
        {"operation": "WriteFile", "path": "p", "content": None},
    ]
    stored = {
        "request": "r",
        "operations": operations,
        "summary": "s",
        "keys": ["k"],
        "amended_by": [2],
        "replaces": 1,
        "closes": 3,
        "supersedes": 4,
    }
    details = msgspec.convert(stored, Details)
    assert msgspec.to_builtins(details) == stored
    assert msgspec.json.decode(msgspec.json.encode(ops.restored(details.operations))) == operations
    packed = b"\x91\x85\xa4path\xa1b\xa6before\xc4\x01x\xa5after\xc0\xa4mode\xa6100755\xaamoved_from\xa1a"
    assert msgspec.msgpack.decode(packed, type=list[FileChange]) == [FileChange("b", b"x", None, "100755", "a")]


def test_a_job_that_this_process_began_itself_counts_as_its_work(queue):
    with queue.holding(queue.start("call", {})):
        assert queue.is_working_in("quick") and not queue.is_working_in("model")
    assert not queue.is_working_in("quick")
