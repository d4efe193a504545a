"""What finished questions say about a learner. Nothing here counts a result before it is due."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Avg, Count, Q, QuerySet

from flashcards.practice.quizzes.models import MARK, Answer


@dataclass(frozen=True)
class TopicResult:
    answered: int
    credit: float  # The mean share of the mark.


def due_answers(now: datetime) -> QuerySet[Answer]:
    """The answers whose marks their learners may see."""
    released = Q(attempt__closed_at__isnull=False, attempt__solutions_at__lte=now)
    return Answer.objects.filter(released | Q(checked_at__isnull=False))


def results_by_topic(user_id: int, now: datetime) -> dict[str, TopicResult]:
    """How the learner did on the questions that they answered, in one query."""
    answers = due_answers(now).filter(attempt__user=user_id).exclude(parsed={})
    rows = answers.order_by("topic").values_list("topic").annotate(Count("pk"), mean=Avg(MARK))
    return {topic: TopicResult(count, float(mean)) for topic, count, mean in rows}
