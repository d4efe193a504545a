"""What an operator may set, read and checked. A bad value raises an error that names it."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

PACKAGE = Path(__file__).resolve().parent
# The wheel holds templates/ and static/ inside the package; a checkout holds them beside it.
IN_CHECKOUT = not (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE.parent if IN_CHECKOUT else PACKAGE

LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
SQLITE = "django.db.backends.sqlite3"
POSTGRESQL = "django.db.backends.postgresql"


def data_folder() -> Path:
    default = ASSETS / "data" if IN_CHECKOUT else platformdirs.user_data_path("workings", False)
    folder = Path(os.environ.get("STUDYAPP_DATA_DIR") or default).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"STUDYAPP_DATA_DIR: cannot use {folder} as a folder ({error.strerror})."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    if given := os.environ.get("STUDYAPP_SECRET_KEY"):
        if len(given) < 50:
            raise ImproperlyConfigured("STUDYAPP_SECRET_KEY must have at least 50 characters.")
        return given
    return kept_secret(folder / "secret-key")


def kept_secret(path: Path) -> str:
    """The secret in a private file, which the first process to ask creates."""
    try:
        if not path.exists():
            _write_once(path, secrets.token_urlsafe(48))
        secret = path.read_text(encoding="ascii", errors="replace").strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"STUDYAPP_DATA_DIR: cannot keep {path} ({error.strerror})."
        ) from error
    if not secret:
        raise ImproperlyConfigured(f"{path} is empty. Delete it to have a new one made.")
    return secret


def _write_once(path: Path, text: str) -> None:
    # Linking publishes the finished file, and fails if another process got there first.
    handle, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(handle, "w") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        with suppress(FileExistsError):
            os.link(draft, path)
    finally:
        Path(draft).unlink()


def allowed_hosts() -> list[str]:
    names = os.environ.get("STUDYAPP_ALLOWED_HOSTS", "").replace(",", " ").split()
    for name in names:
        if "/" in name or ":" in name.rpartition("]")[2]:
            raise ImproperlyConfigured(
                f"STUDYAPP_ALLOWED_HOSTS: give {name!r} as a bare host name, "
                "with no scheme or port."
            )
    return names + LOOPBACK_NAMES


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": SQLITE, "NAME": folder / "workings.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        config = _parse_database_url(url)
    if config["ENGINE"] == SQLITE:
        # IMMEDIATE makes writers queue. By default, one that has read first fails at once.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def _parse_database_url(url: str) -> dict[str, Any]:
    # The message never repeats the address, which may hold a password.
    wrong = "DATABASE_URL must look like postgres://user:password@host/name or sqlite:///path."
    try:
        config = dict(dj_database_url.parse(url))
    except ValueError:
        raise ImproperlyConfigured(wrong) from None
    if config["ENGINE"] not in (SQLITE, POSTGRESQL) or config["NAME"] in ("", ":memory:"):
        raise ImproperlyConfigured(wrong)
    if config["ENGINE"] == POSTGRESQL and not find_spec("psycopg"):
        raise ImproperlyConfigured(
            "DATABASE_URL names PostgreSQL: install studyapp with its `postgres` extra."
        )
    return config
