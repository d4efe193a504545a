"""Running the product as a user does, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def environment(data, **settings):
    ours = ("STUDYAPP_", "DJANGO_", "DATABASE_URL")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"STUDYAPP_DATA_DIR": str(data)} | settings


def failure(data, *arguments, **settings):
    """The one line that a failing command prints."""
    done = subprocess.run(
        [*MANAGE, *arguments],
        env=environment(data, **settings),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    return line
