"""The file itself: a zip, whose checksums show any damage."""

import json
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management import CommandError
from django.utils import timezone

FORMAT = 1
MANIFEST, DATABASE, SECRET_KEY = "workings-backup.json", "workings.sqlite3", "secret-key"
# What reading a member can raise, depending on which of its bytes are wrong.
_DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error)


def write(target: Path, database: Path, secret_key: str) -> None:
    manifest = {"format": FORMAT, "made": timezone.now().isoformat(timespec="seconds")}
    with replacing(target) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        archive.writestr(SECRET_KEY, secret_key)
        archive.write(database, DATABASE)


def unpack(source: Path, database: Path) -> str:
    """Write the backup's database to `database`, and give its secret key."""
    if not source.is_file():
        raise CommandError(f"There is no file {source}.")
    if not _begins_as_backup(source):
        raise CommandError(f"{source} is not a Workings backup. `backup` makes one.")
    try:
        with ZipFile(source) as archive:
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise CommandError(f"{source} is from a newer version of Workings. Upgrade first.")
            with archive.open(DATABASE) as packed, database.open("wb") as file:
                shutil.copyfileobj(packed, file)
            return archive.read(SECRET_KEY).decode()
    except _DAMAGE as error:
        raise CommandError(f"{source} is damaged or cut short. Nothing was changed.") from error


def may_replace(path: Path) -> bool:
    return path.is_file() and (not path.stat().st_size or _begins_as_backup(path))


def _begins_as_backup(path: Path) -> bool:
    """The manifest's name is in the first header, so a truncated backup is still recognised."""
    with path.open("rb") as file:
        return MANIFEST.encode() in file.read(64)


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the target's place once it is whole and on the disk."""
    handle, draft = tempfile.mkstemp(prefix=f".{target.name}-", dir=target.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
    if sys.platform != "win32":
        folder = os.open(target.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
