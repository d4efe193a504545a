"""Bringing the database up to date before any request is served."""

from contextlib import nullcontext

from django.core.management import CommandError, call_command
from django.core.management.base import OutputWrapper
from django.db import connection

from studyapp.backup import back_up_before_migrating, postgres, schema


def prepare(out: OutputWrapper) -> None:
    on_sqlite = connection.vendor == "sqlite"
    with nullcontext() if on_sqlite else postgres.one_at_a_time():
        if schema.unknown():
            raise CommandError(
                "A newer version of Workings has migrated this database. Upgrade, or `restore` "
                "a backup from before that version."
            )
        if on_sqlite and schema.applied() and schema.pending():
            out.write(f"Upgrading the database. A backup is in {back_up_before_migrating()}")
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        call_command("load_decks", stdout=out)
