"""The connection to SQLite or PostgreSQL, and bringing its tables up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import create_engine, delete, event, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, InterfaceError, OperationalError
from sqlalchemy.orm import Session

from bot.core.errors import SmidError, UnavailableError
from bot.store.tables import Base, Json, Value

MIGRATIONS = Path(__file__).with_name("migrations")
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_MIGRATION_LOCK = 0x536D6964


class Database:
    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except ArgumentError, ValueError:
            url = None
        if url is None or url.get_backend_name() not in ("sqlite", "postgres", "postgresql"):
            raise SmidError("DATABASE_URL must start with postgresql:// or sqlite:///.")
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite and sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise SmidError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Smid needs 3.35. "
                "Use another Python, such as uv's, or set DATABASE_URL to a PostgreSQL."
            )
        self.engine = create_engine(
            url if self.is_sqlite else url.set(drivername="postgresql+psycopg"),
            connect_args={"timeout": 30} if self.is_sqlite else {"connect_timeout": 3},
            pool_size=8,
            max_overflow=32,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,  # they hold comments and secrets, and would end up in the log
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", lambda connection, _: connection.execute("PRAGMA journal_mode = WAL"))

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                yield session
        except (OperationalError, InterfaceError) as error:
            raise UnavailableError(f"The database cannot be used: {str(error.orig).splitlines()[0]}") from None

    def insert(self, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def migrate(self) -> None:
        """Safe when several processes start at once: they take turns."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        turn: AbstractContextManager[Any] = (
            FileLock(f"{self.engine.url.database}.lock") if self.is_sqlite else nullcontext()
        )
        with turn, self.transaction() as session:
            session.execute(
                text("BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            )
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise SmidError(f"The database was written by a newer Smid; upgrade this one. {error}") from None

    def value(self, name: str) -> Json:
        with self.transaction() as session:
            return session.scalar(select(Value.data).where(Value.name == name)) or {}

    def set_value(self, name: str, data: Json, only_if_new: bool = False) -> None:
        values = {"data": data, "updated_at": time.time()}
        statement = self.insert(Value).values(name=name, **values)
        with self.transaction() as session:
            session.execute(
                statement.on_conflict_do_nothing()
                if only_if_new
                else statement.on_conflict_do_update(index_elements=["name"], set_=values)
            )

    def forget_values(self, prefix: str, older_than: float) -> None:
        stale = delete(Value).where(Value.name.startswith(prefix), Value.updated_at < time.time() - older_than)
        with self.transaction() as session:
            session.execute(stale)

    def values(self, prefix: str, within: float = float("inf")) -> dict[str, Json]:
        recent = select(Value).where(Value.name.startswith(prefix), Value.updated_at > max(time.time() - within, 0))
        with self.transaction() as session:
            return {row.name.removeprefix(prefix): row.data for row in session.scalars(recent)}
