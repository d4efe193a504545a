"""Whether a card is in one of a user's courses, found in the query that fetches the card."""

from django.db.models import Exists, OuterRef, QuerySet

from flashcards.decks.access import Viewer
from flashcards.decks.models import Card, Deck


def with_taught(cards: QuerySet[Card], user: Viewer) -> QuerySet[Card]:
    """Give each card `taught`. A visitor's cards are left without it."""
    if user is None or not user.is_authenticated:
        return cards
    used = Deck.objects.filter(pk=OuterRef("deck"), uses__course__memberships__user=user.pk)
    return cards.annotate(taught=Exists(used))
