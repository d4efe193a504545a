"""Staff changing the marks of an assignment. Every change is logged."""

from datetime import datetime
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from engine.sheet.numbers import round_to
from engine.sheet.refusal import Refusal
from flashcards.courses.models import Assignment, AssignmentItem, MarkChange
from flashcards.practice.quizzes.items import kind_of
from flashcards.practice.quizzes.models import Answer, Attempt
from flashcards.practice.quizzes.regrading import (
    Regrade,
    apply_regrade,
    override_mark,
    plan_regrade,
)


def attempts_at(assignment: Assignment) -> QuerySet[Attempt]:
    """Those of the course's present students."""
    students = assignment.course.students().values("user")
    return Attempt.objects.filter(series=assignment.series, user__in=students)


def _answers_to(item: AssignmentItem) -> QuerySet[Answer]:
    return Answer.objects.filter(attempt__series=item.assignment.series, item=item.key)


def regrade_plan(item: AssignmentItem) -> list[Regrade]:
    return plan_regrade(_answers_to(item).select_related("attempt"), kind_of(item.source))


@transaction.atomic
def regrade(item: AssignmentItem, by: User, now: datetime) -> int:
    """Mark every answer to the item by its present key. Gives how many marks changed."""
    # An answer that is being saved would otherwise be overwritten with its earlier mark.
    held = Attempt.objects.filter(series=item.assignment.series).select_for_update()
    list(held.order_by("pk").values_list("pk"))
    plan = regrade_plan(item)
    apply_regrade(plan)
    changes = [
        MarkChange(
            assignment=item.assignment,
            answer=each.before,
            by=by,
            at=now,
            before=each.before.score,
            after=each.after.score,
            regrade=True,
        )
        for each in plan
        if each.before.score != each.after.score
    ]
    return len(MarkChange.objects.bulk_create(changes, 200))


@transaction.atomic
def set_mark(
    assignment: Assignment,
    answer: Answer,
    points: Decimal | None,
    reason: str,
    by: User,
    now: datetime,
) -> None:
    """Award the points by hand, or with None go back to the marker's."""
    if points is not None and not (answer.points and abs(points) <= answer.points):
        raise Refusal(f"This question is worth {answer.points.normalize():f}.")
    share = None if points is None else round_to(points / answer.points, 8)
    if share == answer.override:
        return
    before = answer.score
    override_mark(answer, share)
    MarkChange.objects.create(
        assignment=assignment,
        answer=answer,
        by=by,
        at=now,
        before=before,
        after=answer.score,
        reason=reason,
    )


@transaction.atomic
def give_full_marks(item: AssignmentItem, reason: str, by: User, now: datetime) -> int:
    """For a question that no key can mend. Gives how many marks rose."""
    short = [answer for answer in _answers_to(item) if answer.score < answer.points]
    for answer in short:
        set_mark(item.assignment, answer, answer.points, reason, by, now)
    return len(short)
