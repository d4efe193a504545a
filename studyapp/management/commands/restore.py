import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from studyapp.backup import restore


class Command(BaseCommand):
    help = "Check a backup, keep a copy of the present data, and replace it. Stop the server first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="made by `backup`, on either kind of database")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        kept = restore(file)
        self.stdout.write(f"Restored {file}.")
        if kept:
            self.stdout.write(f"The data that it replaced is in {kept}")
        key_file = settings.DATA_DIR / "secret-key"
        if os.environ.get("STUDYAPP_SECRET_KEY", "") not in ("", key_file.read_text("utf-8")):
            self.stdout.write(
                f"STUDYAPP_SECRET_KEY differs from the backup's key, which is now in {key_file}. "
                "Use that one, or everyone is signed out and links stop working."
            )
