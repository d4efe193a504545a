"""What an exam date changes: how fast cards are introduced, and which reviews come early."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from flashcards.study.scheduling import DAY, State, days_until

# The schedule alone lets recall fall to 90%, so an exam has to ask for more to change anything.
RECALL_ON_THE_DAY = 0.95
FINAL_DAYS = 10
# New cards are paced over this share of the days left, so that most get a review or two as well.
SHARE_FOR_NEW = 0.75
FURTHEST = timedelta(days=731)


@dataclass(frozen=True)
class Exam:
    day: date
    set_on: date

    def pace(self, unseen: int, today: date) -> int:
        """How many to introduce today so that all are met by the eve of the exam."""
        return math.ceil(unseen / math.ceil(SHARE_FOR_NEW * (self.day - today).days))

    def early_day(self, state: State, spread: int) -> date | None:
        """When to review what would otherwise have faded by the exam without falling due.

        It is late enough for the review to last until the exam. `spread` is any number that
        differs from card to card, so that they do not all land on one day.
        """
        if not (state.due_day and state.last_day and state.stability) or state.due_day < self.day:
            return None
        lasts = days_until(RECALL_ON_THE_DAY, state.stability)
        if (self.day - state.last_day).days <= lasts:
            return None
        choices = max(1, min(int(lasts), FINAL_DAYS, (self.day - self.set_on).days))
        day = self.day - (1 + spread % choices) * DAY
        return day if day > state.last_day else None
