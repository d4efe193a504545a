"""The commands work before the site has ever been served."""

from django.core.management import call_command
from django.db import connection


def prepare_if_new() -> None:
    """A database that holds anything is left for `serve`, which backs it up before upgrading."""
    if not connection.introspection.table_names():
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        call_command("load_decks", verbosity=0)
