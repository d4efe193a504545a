"""What happens to an SQLite file that is old, damaged or from a later version."""

import os
import sqlite3
from contextlib import closing

from tests.site.populate import RELEASES, tables
from tests.site.processes import failure, free_port, output

PREPARE = "import sys; from studyapp.server.database import prepare; prepare(sys.stdout)"


def test_a_damaged_database_is_set_aside_and_an_old_one_backed_up_before_migrating(tmp_path):
    data, backups = tmp_path / "data", tmp_path / "data" / "backups"
    data.mkdir()
    (data / "workings.sqlite3").write_text("not a database" * 100)
    output(data, "restore", max(RELEASES.glob("*.zip")))
    (aside,) = backups.glob("before-restore-*/workings.sqlite3")
    assert aside.read_text() == "not a database" * 100

    def change(script):
        with closing(sqlite3.connect(data / "workings.sqlite3")) as database:
            database.executescript(script)

    change("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    for age in (1, 2, 3):
        (old := backups / f"before-migration-{age}.zip").touch()
        os.utime(old, (age, age))
    said = output(data, "shell", "-c", PREPARE)
    made, *older = sorted(backups.glob("before-migration-*"))
    assert str(made) in said
    assert [path.stem[-1] for path in older] == ["2", "3"]
    before = tables(made, tmp_path)
    assert before["study_event"] and "django_session" not in before

    change(
        "SELECT * FROM django_session;"
        "INSERT INTO django_migrations VALUES (9999, 'study', '9999_future', '2099-01-01')"
    )
    assert "newer version" in failure(data, "serve", "--port", free_port())
