"""What a learner has left today, and what comes next. Reads the schedule, never the log."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from engine.calculations import NAMES
from flashcards.decks.models import Card
from flashcards.study.exam import Exam
from flashcards.study.models import Item, Learner, Schedule
from flashcards.study.scheduling import DAY, Phase

NEW_SKILLS_PER_DAY = 2


def set_aside(today: date) -> Q:
    return Q(suspended=True) | Q(buried_on__gte=today)


def skills_in(calculations: str) -> list[str]:
    """The names in a card's `calculations`."""
    return [name for name in calculations.split("|") if name in NAMES]


@dataclass(frozen=True)
class Queue:
    """Skills belong to no deck, so a queue of one deck or topic goes without them."""

    learner: Learner
    cards: QuerySet[Card]
    now: datetime
    with_skills: bool = True

    @cached_property
    def today(self) -> date:
        return self.learner.day_at(self.now)

    @cached_property
    def exam(self) -> Exam | None:
        """The exam, while it is still ahead."""
        exam = self.learner.exam
        return exam if exam and self.today < exam.day else None

    @cached_property
    def own(self) -> QuerySet[Schedule]:
        if not self.learner.pk:
            return Schedule.objects.none()
        return Schedule.objects.filter(user=self.learner.pk)

    @cached_property
    def _of_these_cards(self) -> Q:
        return Q(Exists(self.cards.filter(pk=OuterRef("card"))))

    @cached_property
    def card_schedules(self) -> QuerySet[Schedule]:
        return self.own.filter(self._of_these_cards)

    @cached_property
    def schedules(self) -> QuerySet[Schedule]:
        """Those of this queue's cards and skills."""
        if not self.with_skills:
            return self.card_schedules
        return self.own.filter(Q(card=None) | self._of_these_cards)

    @cached_property
    def planned_day(self) -> Coalesce | F:
        """The day on which a schedule next comes up."""
        return Coalesce("early_day", "due_day") if self.exam else F("due_day")

    @cached_property
    def due(self) -> QuerySet[Schedule]:
        ready = Q(due_day__lte=self.today)
        if self.exam:
            # Naming the user on each side lets the database use an index for each.
            mine = Q(user=self.learner.pk)
            ready = (mine & ready) | (mine & Q(early_day__lte=self.today))
        return self.schedules.filter(ready, ~set_aside(self.today))

    @cached_property
    def unseen(self) -> QuerySet[Card]:
        taken = self.own.filter(Q(first_day__isnull=False) | set_aside(self.today))
        return self.cards.filter(~Exists(taken.filter(card=OuterRef("pk"))))

    @cached_property
    def unseen_count(self) -> int:
        return self.unseen.count()

    @cached_property
    def _introduced(self) -> int:
        return self.own.filter(first_day=self.today, skill="").count()

    @cached_property
    def new_per_day(self) -> int:
        """The learner's limit, or more if their exam needs it. It is shared by all decks."""
        if not self.exam:
            return self.learner.new_per_day
        needed = self.exam.pace(self.unseen_count + self._introduced, self.today)
        return max(self.learner.new_per_day, needed)

    @cached_property
    def new_ids(self) -> list[int]:
        """The cards still to be introduced today."""
        allowed = max(0, self.new_per_day - self._introduced)
        return list(self.unseen.values_list("pk", flat=True)[:allowed])

    @cached_property
    def new_skills(self) -> list[str]:
        """The skills still to be introduced today: those of cards learnt on an earlier day."""
        if not self.with_skills or not (self.learner.new_per_day or self.exam):
            return []
        learnt = self.own.filter(card=OuterRef("pk"), phase=Phase.REVIEW, first_day__lt=self.today)
        with_demos = self.cards.exclude(calculations="").filter(Exists(learnt)).order_by()
        used = with_demos.values_list("calculations", flat=True).distinct()
        ready = {name for names in used for name in skills_in(names)}
        if not ready:
            return []
        skills = list(self.own.filter(card=None))
        ready -= {
            s.skill for s in skills if s.first_day or s.suspended or s.buried_on == self.today
        }
        # Putting a new skill off uses up its place, or another would take it at once.
        met = sum(self.today == (skill.first_day or skill.buried_on) for skill in skills)
        needed = self.exam.pace(len(ready) + met, self.today) if self.exam else 0
        allowed = max(0, max(NEW_SKILLS_PER_DAY, needed) - met)
        return [name for name in NAMES if name in ready][:allowed]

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
        return self.new + self.learning + self.to_review + len(self.new_skills)

    def next_item(self, just_seen: Item | None = None) -> Item | None:
        """A learning step whose time has come, else the most overdue review, else something new.

        With nothing else left, steps come early rather than keep the learner waiting.
        """
        steps = []
        if self.learning:
            waiting = self.due.filter(due_at__isnull=False).order_by("due_at", "pk")
            steps = [
                (Item(card, skill), due_at)
                for card, skill, due_at in waiting.values_list("card", "skill", "due_at")[:2]
            ]
        if steps and (due_at := steps[0][1]) and due_at <= self.now:
            return steps[0][0]
        if self.to_review:
            reviews = self.due.filter(due_at=None).order_by("due_day", "pk")
            if first := reviews.values_list("card", "skill").first():
                return Item(*first)
        if self.new_ids:
            return Item(self.new_ids[0])
        if self.new_skills:
            return Item(skill=self.new_skills[0])
        return min((item for item, _ in steps), key=lambda item: item == just_seen, default=None)

    def next_due(self) -> tuple[int, int] | None:
        """In how many days reviews next fall due, and how many will."""
        started = self.schedules.filter(suspended=False).alias(day=self.planned_day)
        day = started.aggregate(first=Min(self.planned_day))["first"]
        if day is None:
            return None
        # A card that is due already, yet not in the queue, is buried until tomorrow.
        day = max(day, self.today + DAY)
        return (day - self.today).days, started.filter(day__lte=day).count()
