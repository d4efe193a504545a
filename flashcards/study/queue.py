"""What a learner has left today, and which card comes next. Reads the schedule, never the log."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from flashcards.decks.models import Card
from flashcards.study.models import Learner, Schedule
from flashcards.study.scheduling import DAY


def set_aside(today: date) -> Q:
    return Q(suspended=True) | Q(buried_on__gte=today)


@dataclass(frozen=True)
class Queue:
    learner: Learner
    cards: QuerySet[Card]
    now: datetime

    @cached_property
    def today(self) -> date:
        return self.learner.day_at(self.now)

    @cached_property
    def own(self) -> QuerySet[Schedule]:
        if not self.learner.pk:
            return Schedule.objects.none()
        return Schedule.objects.filter(user=self.learner.pk)

    @cached_property
    def schedules(self) -> QuerySet[Schedule]:
        """Those of this queue's cards."""
        return self.own.filter(Exists(self.cards.filter(pk=OuterRef("card"))))

    @cached_property
    def due(self) -> QuerySet[Schedule]:
        return self.schedules.filter(~set_aside(self.today), due_day__lte=self.today)

    @cached_property
    def unseen(self) -> QuerySet[Card]:
        taken = self.own.filter(Q(first_day__isnull=False) | set_aside(self.today))
        return self.cards.filter(~Exists(taken.filter(card=OuterRef("pk"))))

    @cached_property
    def new_ids(self) -> list[int]:
        """The cards still to be introduced today. The limit is shared by all decks."""
        introduced = self.own.filter(first_day=self.today).count()
        allowed = max(0, self.learner.new_per_day - introduced)
        return list(self.unseen.values_list("pk", flat=True)[:allowed])

    @cached_property
    def _due_counts(self) -> dict[str, int]:
        return self.due.aggregate(all=Count("pk"), learning=Count("due_at"))

    @property
    def new(self) -> int:
        return len(self.new_ids)

    @property
    def learning(self) -> int:
        return self._due_counts["learning"]

    @property
    def to_review(self) -> int:
        return self._due_counts["all"] - self.learning

    @property
    def left(self) -> int:
        return self.new + self.learning + self.to_review

    def next_card_id(self, just_seen: int | None = None) -> int | None:
        """A learning step whose time has come, else the most overdue review, else a new card.

        With nothing else left, steps come early rather than keep the learner waiting.
        """
        steps = []
        if self.learning:
            waiting = self.due.filter(due_at__isnull=False).order_by("due_at", "pk")
            steps = list(waiting.values_list("card", "due_at")[:2])
        if steps and (due_at := steps[0][1]) and due_at <= self.now:
            return int(steps[0][0])
        if self.to_review:
            reviews = self.due.filter(due_at=None).order_by("due_day", "pk")
            return reviews.values_list("card", flat=True).first()
        if self.new_ids:
            return self.new_ids[0]
        return min((card for card, _ in steps), key=lambda card: card == just_seen, default=None)

    def next_due(self) -> tuple[int, int] | None:
        """In how many days cards next fall due, and how many will."""
        started = self.schedules.filter(suspended=False)
        day = started.aggregate(day=Min("due_day"))["day"]
        if day is None:
            return None
        # A card that is due already, yet not in the queue, is buried until tomorrow.
        day = max(day, self.today + DAY)
        return (day - self.today).days, started.filter(due_day__lte=day).count()
