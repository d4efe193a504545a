import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from studyapp import environment


def test_everyone_starting_at_once_gets_the_same_private_secret(tmp_path):
    path = tmp_path / "secret"
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(environment.kept_secret, [path] * 8))
    assert len(secret) >= 50
    assert list(tmp_path.iterdir()) == [path]
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("DATABASE_URL", "mysql://ada:hunter2@localhost/course", environment.database),
        ("DATABASE_URL", "postgres://ada:hunter2@localhost:port/course", environment.database),
        ("DATABASE_URL", "sqlite://", environment.database),
        ("STUDYAPP_SECRET_KEY", "hunter2", environment.secret_key),
        ("STUDYAPP_ALLOWED_HOSTS", "https://example.org", lambda _: environment.allowed_hosts()),
        ("STUDYAPP_ALLOWED_HOSTS", "example.org:8000", lambda _: environment.allowed_hosts()),
        ("STUDYAPP_DATA_DIR", __file__, lambda _: environment.data_folder()),
    ],
)
def test_a_bad_setting_names_itself_and_no_secret(monkeypatch, tmp_path, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as raised:
        read(tmp_path)
    assert "hunter2" not in str(raised.value)


@pytest.mark.django_db
def test_every_commit_is_synced():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT * FROM pragma_journal_mode, pragma_synchronous")
            assert cursor.fetchone() == ("wal", 2)
        else:
            cursor.execute("SHOW synchronous_commit")
            assert cursor.fetchone() == ("on",)
