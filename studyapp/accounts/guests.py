"""A guest is a user with no password, made when a visitor first stores something."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from engine.pages.visitors import GUEST_PREFIX, guest_merging, is_guest

# The cookie is a guest's only key, so it lasts as long as browsers allow.
GUEST_SESSION = timedelta(days=400)


class GuestMiddleware(MiddlewareMixin):
    """Comes after the CSRF middleware, so that a refused POST makes no guest."""

    def process_view(self, request: HttpRequest, view: Callable[..., object], *_: object) -> None:
        keeps_work = request.method == "POST" and getattr(view, "keeps_work", False)
        if keeps_work and not request.user.is_authenticated:
            sign_in_new_guest(request)


@transaction.atomic
def sign_in_new_guest(request: HttpRequest) -> None:
    csrf_secret = request.META.get("CSRF_COOKIE")
    login(request, User.objects.create_user(GUEST_PREFIX + secrets.token_hex(12)))
    request.session.set_expiry(int(GUEST_SESSION.total_seconds()))
    if csrf_secret:
        # `login` changes the secret, which would spoil every form already on the visitor's pages.
        request.META["CSRF_COOKIE"] = csrf_secret


def current_guest(request: HttpRequest) -> User | None:
    """The request's guest, locked until the transaction ends so that it is claimed only once."""
    if not is_guest(request.user):
        return None
    guests = User.objects.select_for_update()
    return guests.filter(username=request.user.get_username()).first()


@transaction.atomic
def merge_guest(request: HttpRequest, user: User) -> None:
    """Give `user` whatever the request's guest has stored."""
    if guest := current_guest(request):
        guest_merging.send(sender=User, guest=guest, user=user)
        guest.delete()
