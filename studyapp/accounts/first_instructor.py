"""The one-time link that creates the first instructor, in place of a default password."""

from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from studyapp.environment import kept_secret


def link() -> str | None:
    """The link's path while no instructor exists. It stays the same across restarts."""
    if _instructor_exists():
        _token_file().unlink(missing_ok=True)
        return None
    return reverse("accounts:first_instructor", args=[kept_secret(_token_file())])


def accepts(token: str) -> bool:
    try:
        expected = _token_file().read_text()
    except FileNotFoundError:
        return False
    return constant_time_compare(token, expected) and not _instructor_exists()


def use_up() -> bool:
    """Spend the link. Of two requests at once, only one gets True."""
    try:
        _token_file().unlink()
    except FileNotFoundError:
        return False
    return True


def _instructor_exists() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def _token_file() -> Path:
    return settings.DATA_DIR / "first-instructor-token"
