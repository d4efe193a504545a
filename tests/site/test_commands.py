import socket

import pytest

from tests.site.processes import failure


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["sevre"], "Did you mean serve?"),
        (["serve", "--port", "eighty"], "--port"),
        (["serve", "--port", "70000"], "from 1 to 65535"),
        (["migrate", "--no-such-option"], "--no-such-option"),
    ],
)
def test_a_mistyped_command_fails_in_one_line(tmp_path, arguments, expected):
    assert expected in failure(tmp_path, *arguments)


def test_a_bad_setting_stops_start_up_and_names_itself(tmp_path):
    assert "DATABASE_URL" in failure(tmp_path, "serve", DATABASE_URL="nonsense")


def test_a_damaged_database_is_reported_in_one_line(tmp_path):
    (tmp_path / "workings.sqlite3").write_text("not a database" * 100)
    assert failure(tmp_path, "migrate").startswith("Database error")


def test_a_taken_port_is_reported_before_anything_is_prepared(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in failure(tmp_path, "serve", "--port", str(port))
    assert not (tmp_path / "workings.sqlite3").exists()
