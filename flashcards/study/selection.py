"""The cards being studied, and a learner's schedules for them, as querysets.

Both are tuples of plain values, so that a `prepared` query can take them.
"""

from datetime import date
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from flashcards.decks.access import Sight
from flashcards.decks.models import Card
from flashcards.study.models import Schedule


def set_aside(today: date) -> Q:
    return Q(suspended=True) | Q(buried_on__gte=today)


class Cards(NamedTuple):
    """All that someone studies, or those of one topic, or of any one deck that they may see."""

    sight: Sight
    deck_id: int | None = None
    topic: str = ""

    def all(self) -> QuerySet[Card]:
        cards = self.sight.cards(studied=not self.deck_id)
        if self.deck_id:
            cards = cards.filter(deck=self.deck_id)
        return cards.filter(topic=self.topic) if self.topic else cards


class Selection(NamedTuple):
    user_id: int | None
    cards: Cards
    today: date
    with_skills: bool
    exam_ahead: bool

    @property
    def own(self) -> QuerySet[Schedule]:
        return Schedule.objects.filter(user=self.user_id or 0)

    @property
    def _of_these_cards(self) -> Q:
        return Q(Exists(self.cards.all().filter(pk=OuterRef("card"))))

    @property
    def card_schedules(self) -> QuerySet[Schedule]:
        return self.own.filter(self._of_these_cards)

    @property
    def schedules(self) -> QuerySet[Schedule]:
        """Those of the cards and the skills."""
        if not self.with_skills:
            return self.card_schedules
        return self.own.filter(Q(card=None) | self._of_these_cards)

    @property
    def planned_day(self) -> Coalesce | F:
        """The day on which a schedule next comes up."""
        return Coalesce("early_day", "due_day") if self.exam_ahead else F("due_day")

    @property
    def due(self) -> QuerySet[Schedule]:
        ready = Q(due_day__lte=self.today)
        if self.exam_ahead:
            # Naming the user on each side lets the database use an index for each.
            mine = Q(user=self.user_id)
            ready = (mine & ready) | (mine & Q(early_day__lte=self.today))
        return self.schedules.filter(ready, ~set_aside(self.today))

    @property
    def unseen(self) -> QuerySet[Card]:
        taken = self.own.filter(Q(first_day__isnull=False) | set_aside(self.today))
        return self.cards.all().filter(~Exists(taken.filter(card=OuterRef("pk"))))
