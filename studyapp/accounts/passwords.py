"""How a username and password are checked."""

import unicodedata
from typing import Any

from axes.backends import AxesStandaloneBackend
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import Argon2PasswordHasher
from django.contrib.auth.models import User
from django.http import HttpRequest


class Hasher(Argon2PasswordHasher):
    """Argon2id at OWASP's recommended cost, which lets a whole hall sign in at once."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1


def fold(username: str) -> str:
    return unicodedata.normalize("NFKC", username).strip().lower()


def attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that failures count against, so that a change of case earns no more tries."""
    return fold((credentials or request.POST).get("username") or "")


class Backend(AxesStandaloneBackend, ModelBackend):
    """Refuses a locked-out attempt, and takes the username in any letter case."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        if username is None:
            return None
        if request is not None:
            AxesStandaloneBackend.authenticate(self, request, username, password, **kwargs)
        # Sign-up stores names folded; the admin and `createsuperuser` store them as typed.
        names = User.objects.values_list("username", flat=True)
        stored = (
            names.filter(username=username).first()
            or names.filter(username__iexact=fold(username)).first()
        )
        return ModelBackend.authenticate(self, request, stored or username, password)
