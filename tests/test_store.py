import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from msgspec.structs import replace
from sqlalchemy import text, update

from bot import operations as ops
from bot.core.changes import FileChange
from bot.core.errors import SmidError
from bot.dialogue.awaited import restored_awaited
from bot.flows.calls import Call
from bot.gitea.events import Event
from bot.gitea.payloads import User
from bot.proposals.records import Details
from bot.store.database import MIGRATIONS, Database
from bot.store.queue import LeaseLostError, Queue
from bot.store.tables import Base, Job
from tests.support.servers import wait_for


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


def claim_next(queue):
    return next((queue.claim(job_id, "quick") for job_id in queue.ready("quick", 1)), None)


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
    first, second = claim_next(queue), claim_next(queue)
    assert ({first.key, second.key}, claim_next(queue)) == ({"earlier", "other"}, None)
    queue.change(first, state="done")
    assert claim_next(queue).key == "later"


def test_a_busy_repository_does_not_starve_another(queue):
    for number in range(30):
        queue.add(f"busy {number}", "comment", {}, repo_id=1, thread=number)
    queue.add("quiet", "comment", {}, repo_id=2, thread=1)
    assert "quiet" in [claim_next(queue).key for _ in range(10)]
    assert queue.ready("quick", 9, busy_with=[1, 1]) == []


def test_each_job_is_claimed_once(queue):
    for number in range(40):
        queue.add(str(number), "comment", {}, repo_id=1, thread=number % 20)
    with ThreadPoolExecutor(6) as pool:
        claimed = [job for job in pool.map(lambda job_id: queue.claim(job_id, "quick"), [*range(1, 41)] * 2) if job]
    assert sorted(job.thread for job in claimed) == list(range(20))


def test_a_lost_job_returns_and_its_old_worker_can_do_nothing(queue):
    queue.add("a", "comment", {})
    old = claim_next(queue)
    queue.sweep()
    assert claim_next(queue) is None
    with queue._database.transaction() as session:
        session.execute(update(Job).values(lease_until=time.time() - 1))
    queue.sweep()
    assert claim_next(queue).id == old.id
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
    assert msgspec.convert(event, Event).key == "1#3:comment:9@1"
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
    assert msgspec.to_builtins(details).items() >= stored.items()
    assert msgspec.json.decode(msgspec.json.encode(ops.restored(details.operations))) == operations
    packed = b"\x91\x85\xa4path\xa1b\xa6before\xc4\x01x\xa5after\xc0\xa4mode\xa6100755\xaamoved_from\xa1a"
    assert msgspec.msgpack.decode(packed, type=list[FileChange]) == [FileChange("b", b"x", None, "100755", "a")]


def test_a_job_that_this_process_began_itself_counts_as_its_work(queue):
    with queue.holding(queue.start("call", {})):
        assert queue.is_working_in("quick") and not queue.is_working_in("model")
    assert not queue.is_working_in("quick")


def test_format_1_keeps_its_known_events_and_its_questions(address):
    database = Database(address)
    with database.transaction() as session:
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
    queue, option = Queue(database), {"names": ["a"], "operations": []}
    for key in ("7/1#3:comment:9", "8/1#3:comment:9"):  # before and after a transfer
        queue.add(key, "comment", {}, written_at=1234.0)
    result = {"message": "Which?", "awaits": {"options": [option], "settled": []}}
    call = queue.add("a call", "call", {"text": "Change it"}, saved={"result": result})
    database.migrate()
    assert queue.has(Event("comment", 1, 99, User(2, "anna"), 1234.0, thread=3, subject="9").key)
    awaited = restored_awaited(queue.get(call).saved["result"]["awaits"])
    assert (awaited.request, awaited.choice_in("1").picks) == ("Change it", [0])


def test_an_event_is_known_after_a_transfer_and_new_after_a_restore():
    event = Event("comment", 1, 7, User(2, "anna"), 1000.0, thread=3, subject="9")
    assert replace(event, owner_id=8).key == event.key != replace(event, written_at=5000.0).key


def test_an_sqlite_that_is_too_old_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(SmidError, match=r"needs 3\.35"):
        Database(f"sqlite:///{tmp_path}/smid.sqlite")


def test_leases_are_renewed_again_after_an_unexpected_error(tmp_path, monkeypatch):
    database = Database(f"sqlite:///{tmp_path}/smid.sqlite")
    database.migrate()
    queue, tries = Queue(database), []

    def failing(**_):
        tries.append(1)
        if len(tries) == 1:
            raise ZeroDivisionError

    monkeypatch.setattr("bot.store.queue.LEASE_SECONDS", 0.1)
    monkeypatch.setattr(queue, "_update_held", failing)
    with queue.holding(queue.start("call", {})):
        assert wait_for(lambda: len(tries) > 1, "a second renewal")
