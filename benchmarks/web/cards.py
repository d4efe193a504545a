"""Browsing the shipped decks, signed in."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from django.contrib.auth.models import User

from benchmarks.web.harness import Row, measure, visitor
from flashcards.decks.models import Card, Deck


def rows(quick: bool) -> Iterator[Row]:
    client = visitor(User.objects.create_user("browser"))
    largest = max(Deck.objects.all(), key=lambda deck: deck.cards.count())
    pages = {
        "all decks": "/decks/",
        "the largest deck": largest.get_absolute_url(),
        "a search": "/decks/?q=word",
    }
    for name, address in pages.items():
        yield measure("cards", name, partial(client.get, address), 10 if quick else 100)

    addresses = [card.get_absolute_url() for card in Card.objects.all()]
    turns = cycle(addresses)
    for name in ("each card, first view", "each card, again"):
        yield measure("cards", name, lambda: client.get(next(turns)), len(addresses) - 1)
