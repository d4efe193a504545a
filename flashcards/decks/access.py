"""Who may see which decks and cards. Every page and command asks here."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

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
