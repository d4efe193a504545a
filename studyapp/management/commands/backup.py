from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from studyapp.backup import back_up


class Command(BaseCommand):
    help = "Write all the data and the secret key to one file. The server can keep running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier backup of this name is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        back_up(file)
        size = file.stat().st_size / 1e6
        self.stdout.write(
            f"Wrote {file} ({size:,.1f} MB). It holds the secret key: keep it private."
        )
