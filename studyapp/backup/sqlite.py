"""Copying an SQLite database page by page, in one transaction."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.core.management import CommandError

IN_USE = "The database is in use. Stop every server, then restore. Nothing was changed."


class Damaged(sqlite3.DatabaseError):
    pass


def check(database: sqlite3.Connection) -> None:
    with _noticing_damage():
        (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Damaged(f"the database is damaged ({verdict})")


def copy_out(live: sqlite3.Connection, file: Path) -> None:
    with closing(sqlite3.connect(file)) as copy:
        copy.execute("PRAGMA synchronous=OFF")
        live.backup(copy)
        copy.execute("PRAGMA journal_mode=OFF")
        check(copy)


def copy_in(file: Path, live: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(file)) as copy:
        copy.backup(live)


@contextmanager
def alone(file: Path) -> Iterator[sqlite3.Connection]:
    """The only connection. With a write-ahead log even an idle one elsewhere holds a lock."""
    with closing(sqlite3.connect(file, timeout=1)) as live, _noticing_damage():
        try:
            live.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise CommandError(IN_USE) from error
            raise
        yield live


def move(file: Path, folder: Path) -> None:
    for name in (f"{file.name}-wal", f"{file.name}-shm", file.name):
        if (part := file.with_name(name)).exists():
            shutil.move(part, folder)


@contextmanager
def _noticing_damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(error) from error
        raise
