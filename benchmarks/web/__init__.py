"""The server's time for each kind of request, on a temporary data folder with the shipped decks.

A module of this package that has `rows(quick) -> Iterator[Row]` is a benchmark. It makes each
row with `harness.measure`. A row's `ratio` is reported under the name of its table.
"""

import os
from importlib import import_module
from pkgutil import iter_modules
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.core.management import call_command
from django.db import connections


def run(quick: bool) -> dict[str, Any]:
    with TemporaryDirectory(prefix="workings-benchmark-") as folder:
        # Never time, or write to, a real site's data.
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(STUDYAPP_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="studyapp.settings")
        django.setup()
        try:
            call_command("migrate", verbosity=0)
            call_command("load_decks", verbosity=0)
            # The load comes last, since it leaves a large database.
            names = sorted((each.name for each in iter_modules(__path__)), key="load".__eq__)
            modules = [import_module(f"{__name__}.{name}") for name in names]
            rows = [row for each in modules if hasattr(each, "rows") for row in each.rows(quick)]
        finally:
            connections.close_all()
    return {"ratios": {row["table"]: row["ratio"] for row in rows if "ratio" in row}, "rows": rows}
