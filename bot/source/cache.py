"""One repository's derived data on disk, shared by a machine's processes. It can always be rebuilt."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")

_KEYS_PER_QUERY = 900
_SCHEMA = "CREATE TABLE IF NOT EXISTS derived (key TEXT PRIMARY KEY, stored INTEGER NOT NULL, value BLOB NOT NULL)"


class Cache:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        def select(database: sqlite3.Connection) -> dict[str, bytes]:
            listed, found = list(keys), dict[str, bytes]()
            for at in range(0, len(listed), _KEYS_PER_QUERY):
                batch = listed[at : at + _KEYS_PER_QUERY]
                found.update(
                    database.execute(
                        f"SELECT key, value FROM derived WHERE key IN ({','.join('?' * len(batch))})", batch
                    )
                )
            return found

        return (self._attempt(select) or {}) if keys else {}

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, int(time.time()), value) for key, value in values.items()]
        if rows:
            self._attempt(
                lambda database: database.executemany("INSERT OR REPLACE INTO derived VALUES (?, ?, ?)", rows)
            )

    def drop_unless(self, is_needed: Callable[[str], bool], older_than: float) -> None:
        def drop(database: sqlite3.Connection) -> None:
            old = database.execute("SELECT key FROM derived WHERE stored <= ?", [time.time() - older_than]).fetchall()
            database.executemany("DELETE FROM derived WHERE key = ?", [row for row in old if not is_needed(row[0])])

        self._attempt(drop)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        """A cache that fails costs time, never an answer."""
        with self._lock:
            for _ in range(2):
                try:
                    with self._connect() as database:
                        return action(database)
                except (sqlite3.Error, OSError) as error:
                    self._close()
                    if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                        log.warning("The index %s cannot be used now: %s", self.file, error)
                        break
                    log.warning("The index %s is damaged and will be rebuilt: %s", self.file, error)
                    for suffix in ("", "-wal", "-shm"):
                        Path(f"{self.file}{suffix}").unlink(missing_ok=True)
        return None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.file, timeout=30, check_same_thread=False)
            self._connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
        return self._connection
