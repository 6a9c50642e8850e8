"""The SQLite file, used from one worker thread so that a slow disk never holds Jupyter's loop."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.storage.migrations import check_version, migrate

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_OTHER_WRITER_SECONDS = 20
_DAMAGED = "Restore it from a backup, or move it away to begin anew, and restart Jupyter."
_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some space. What was saved is safe.",
    sqlite3.SQLITE_READONLY: "Make it writable, or set PaddockApp.storage_dir.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class Database:
    """The connection and its worker thread.

    It uses SQLite's rollback journal, because WAL needs shared memory, which a home on NFS lacks.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="paddock-storage")
        self._connection: sqlite3.Connection | None = None

    async def open(self) -> None:
        await self.write(migrate)

    async def close(self) -> None:
        if self._connection:
            await self.read(sqlite3.Connection.close)
        self._worker.shutdown()

    async def read(self, work: Work[T]) -> T:
        return await asyncio.wrap_future(self._worker.submit(self._run, work))

    async def rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return await self.read(lambda connection: connection.execute(query, values).fetchall())

    async def execute(self, query: str, values: Sequence[object] = ()) -> int:
        """One statement as a transaction. Returns how many rows it changed."""
        return await self.write(lambda connection: connection.execute(query, values).rowcount)

    async def write(self, work: Work[T]) -> T:
        """Run `work` as one transaction, which is on the disk when this returns."""

        def transaction(connection: sqlite3.Connection) -> T:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                return work(connection)

        return await self.read(transaction)

    def _run(self, work: Work[T]) -> T:
        try:
            if self._connection is None:
                self._connection = sqlite3.connect(
                    self._path, timeout=_OTHER_WRITER_SECONDS, isolation_level=None
                )
                self._connection.execute("PRAGMA foreign_keys = ON")
                # A deleted chat's text must not stay in the file's free pages.
                self._connection.execute("PRAGMA secure_delete = ON")
            return work(self._connection)
        except sqlite3.Error as error:
            raise explained(self._path, error) from error


def explained(path: Path, error: sqlite3.Error) -> UnavailableError:
    remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
    return UnavailableError(f"Paddock cannot use {path}: {error}. {remedy}".strip())


def examine(path: Path) -> None:
    """Raises UnavailableError if the file is damaged or too new. Blocks, and changes nothing."""
    try:
        with closing(sqlite3.connect(path, timeout=_OTHER_WRITER_SECONDS)) as connection:
            check_version(connection)
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        raise explained(path, error) from error
    if verdict != "ok":
        raise UnavailableError(f"{path} is damaged. {_DAMAGED}")
