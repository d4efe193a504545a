"""A small deck, and a learner's moves on it."""

from datetime import UTC, datetime

from flashcards.decks.models import Card, Deck
from flashcards.study import log
from flashcards.study.models import Item
from flashcards.study.scheduling import Action

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)


def make_deck(slug="tiny", size=3, **fields):
    deck = Deck.objects.create(slug=slug, title=slug.title(), **fields)
    return [
        Card.objects.create(
            deck=deck,
            slug=f"{slug}-{n}",
            position=n,
            topic="Counts" if n <= 2 else "Vectors & more",
            question=f"{slug.title()} question {n}",
            answer=f"{slug.title()} answer {n}",
            key_points=[f"Point {n}"],
        )
        for n in range(1, size + 1)
    ]


def take(learner, what, action, now=NOON):
    item = what if isinstance(what, Item) else Item(what.pk)
    version = log.schedule_of(learner, item).version
    return log.record(learner, item, Action(action), version=version, now=now)


def give_demo(card, *names):
    card.demo = {"panels": [{"calculation": name, "inputs": {}} for name in names]}
    card.save()
