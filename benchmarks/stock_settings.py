"""The peer: this same site with the database settings that `startproject` writes."""

from studyapp.settings import *  # noqa: F403
from studyapp.settings import DATA_DIR

DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "stock.sqlite3"}
}
