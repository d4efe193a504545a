"""Passing the named mistakes in a quiz's problems on to the progress and class reports."""

from datetime import datetime

from django.db import transaction

from flashcards.practice.mistakes import note_mistakes
from flashcards.practice.quizzes.kinds import Generated
from flashcards.practice.quizzes.models import Answer, Attempt
from flashcards.practice.quizzes.results import due_answers


def report_mistakes(now: datetime, attempt: Attempt | None = None) -> None:
    """Report each answer once, when its result is due: any sooner would give it away."""
    waiting = due_answers(now).filter(unreported=True)
    if attempt:
        waiting = waiting.filter(attempt=attempt)
    for answer in waiting.select_related("attempt__user"):
        assert isinstance(answer.kind, Generated)
        exercise, user = answer.kind.exercise, answer.attempt.user
        marks = exercise.mark(answer.parsed)
        with transaction.atomic():
            if Answer.objects.filter(pk=answer.pk, unreported=True).update(unreported=False):
                note_mistakes(user, exercise.name, exercise.problem, marks, answer.saved_at or now)
