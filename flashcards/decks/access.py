"""Who may see which decks and cards. Every page and command asks here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.auth.views import redirect_to_login
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from engine.pages.visitors import is_guest
from flashcards.decks.models import Card, Deck

Viewer = AbstractBaseUser | AnonymousUser | None


def visible_decks(user: Viewer) -> QuerySet[Deck]:
    """The shared decks and the user's private ones. Drafts are for staff; None is a guest."""
    allowed = Q(owner=None)
    if not getattr(user, "is_staff", False):
        allowed &= Q(draft=False)
    if user is not None and user.is_authenticated:
        allowed |= Q(owner=user.pk)
    return Deck.objects.filter(allowed, retired=False)


def visible_cards(user: Viewer) -> QuerySet[Card]:
    """The cards of the visible decks, in course order."""
    cards = Card.objects.filter(deck__in=visible_decks(user), retired=False)
    return cards.order_by("deck__position", "deck_id", "position", "pk")


def may_share(user: User) -> bool:
    """Whether the user may add to the shared decks, and change them."""
    wanted = [f"decks.{verb}_{noun}" for verb in ("add", "change") for noun in ("deck", "card")]
    return user.is_staff and user.has_perms(wanted)


def members_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The view is given the user after the request. Visitors and guests are sent to sign in."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_authenticated or is_guest(request.user):
            return redirect_to_login(request.get_full_path())
        return view(request, request.user, **arguments)

    return checked
