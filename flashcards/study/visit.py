"""What a request says of who is studying, and which cards."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from flashcards.decks.access import visible_cards, visible_decks
from flashcards.decks.models import Card, Deck
from flashcards.study.days import zone_named
from flashcards.study.models import Learner
from flashcards.study.queue import Queue

ZONE_COOKIE = "time_zone"  # set by static/js/site.js


def learner_of(request: HttpRequest) -> Learner:
    """The visitor's settings: unsaved defaults, in the browser's zone, until they store work."""
    user_id = request.user.pk
    stored = Learner.objects.filter(pk=user_id).first() if user_id else None
    learner = stored or Learner(pk=user_id)
    if not learner.time_zone and (name := request.COOKIES.get(ZONE_COOKIE)):
        learner.time_zone = zone_named(name)
    return learner


def whole_number(text: str | None) -> int | None:
    """An id or a counter from an address; None if it is anything else."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else None


@dataclass(frozen=True)
class Scope:
    """The cards that `?deck=` and `?topic=` choose from those the visitor may see."""

    cards: QuerySet[Card]
    deck: Deck | None
    topic: str

    @classmethod
    def of(cls, request: HttpRequest) -> "Scope":
        slug, topic = request.GET.get("deck", ""), request.GET.get("topic", "")
        if "\0" in slug + topic:
            raise Http404
        cards = visible_cards(request.user)
        deck = get_object_or_404(visible_decks(request.user), slug=slug) if slug else None
        if deck:
            cards = cards.filter(deck=deck)
        if topic:
            cards = cards.filter(topic=topic)
        return cls(cards, deck, topic)

    @property
    def fields(self) -> dict[str, str]:
        chosen = {"deck": self.deck.slug if self.deck else "", "topic": self.topic}
        return {name: value for name, value in chosen.items() if value}

    @property
    def query(self) -> str:
        return _query(self.fields)

    def queue(self, learner: Learner, now: datetime) -> Queue:
        return Queue(learner, self.cards, now, with_skills=not self.fields)

    def url(self, name: str, *args: int, **extra: object) -> str:
        return reverse(name, args=args) + _query({**self.fields, **extra})


def _query(fields: Mapping[str, object]) -> str:
    return f"?{urlencode(fields)}" if fields else ""
