import pytest

from flashcards.decks.models import Card, Deck


@pytest.fixture
def deck(db):
    deck = Deck.objects.create(title="Week 2", slug="week-2")
    for n in range(6):
        wrong = [{"text": f"decoy {n}{letter}", "why": f"reason {n}{letter}"} for letter in "abc"]
        Card.objects.create(
            deck=deck,
            slug=f"c{n}",
            topic=f"Topic {n % 2}",
            question=f"Ask {n}?",
            answer=f"truth {n}",
            wrong=wrong,
        )
    return deck
