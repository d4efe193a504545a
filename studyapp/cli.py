"""The `studyapp` command, which `manage.py` also runs. A failure is one line on standard error."""

import io
import os
import sys
from difflib import get_close_matches
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import (
    BaseCommand,
    CommandError,
    CommandParser,
    ManagementUtility,
    get_commands,
)
from django.db import DatabaseError


class Commands(ManagementUtility):
    """Django's commands, made to raise their errors instead of printing them."""

    def fetch_command(self, subcommand: str) -> BaseCommand:
        if self.settings_exception:
            raise self.settings_exception
        if subcommand not in get_commands():
            close = get_close_matches(subcommand, get_commands(), n=1)
            advice = f"Did you mean {close[0]}?" if close else "`help` lists the commands."
            raise CommandError(f"Unknown command {subcommand!r}. {advice}")
        command = super().fetch_command(subcommand)
        create_parser = command.create_parser

        def create_raising_parser(*args: Any, **kwargs: Any) -> CommandParser:
            parser = create_parser(*args, **kwargs)
            parser.called_from_command_line = False
            parser.set_defaults(traceback=True)
            return parser

        command.create_parser = create_raising_parser  # type: ignore[method-assign]
        return command


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "studyapp.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write to a pipe in a code page that lacks the subject's symbols.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        Commands(sys.argv).execute()
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python's own last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (CommandError, ImproperlyConfigured, DatabaseError, OSError) as error:
        if "--traceback" in sys.argv:
            raise
        label = "Database error" if isinstance(error, DatabaseError) else "Error"
        message = " ".join(str(error).removeprefix("Error: ").split())
        print(f"{label}: {message}", file=sys.stderr)
        sys.exit(getattr(error, "returncode", 1))
