"""Whether a card is in one of a user's courses, found in the query that fetches the card."""

from django.db.models import Exists, OuterRef, QuerySet

from flashcards.decks.models import Card, Deck


def with_taught(cards: QuerySet[Card], user_id: int | None) -> QuerySet[Card]:
    """Give each card `taught`. A visitor's cards are left without it."""
    if not user_id:
        return cards
    used = Deck.objects.filter(pk=OuterRef("deck"), uses__course__memberships__user=user_id)
    return cards.annotate(taught=Exists(used))
