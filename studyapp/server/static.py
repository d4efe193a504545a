"""Hashed, compressed copies of the static files, made again only when a source changes."""

import hashlib
import shutil
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.management.commands import collectstatic
from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage


def collect(folder: Path) -> None:
    stamp = folder.with_suffix(".stamp")
    sources = fingerprint()
    if folder.is_dir() and stamp.exists() and stamp.read_text() == sources:
        return
    # The stamp goes first and comes back last, so an interrupted run is never taken for whole.
    stamp.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    command = collectstatic.Command()
    command.storage = CompressedManifestStaticFilesStorage(location=folder)
    call_command(command, interactive=False, verbosity=0)
    stamp.write_text(sources)


def fingerprint() -> str:
    digest = hashlib.sha256()
    for finder in finders.get_finders():
        for name, storage in sorted(finder.list([]), key=lambda found: found[0]):
            digest.update(name.encode() + b"\0" + Path(storage.path(name)).read_bytes())
    return digest.hexdigest()
