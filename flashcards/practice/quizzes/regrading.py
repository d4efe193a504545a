"""Changing marks afterwards. What was shown and what was typed stay as they were."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction

from engine.sheet.refusal import Refusal
from flashcards.practice.quizzes.attempts import BATCH, mark, total_score, write
from flashcards.practice.quizzes.kinds import Kind, to_stored
from flashcards.practice.quizzes.models import Answer, Attempt


@dataclass(frozen=True)
class Regrade:
    """`refused` says why the edited key does not fit what this learner was shown."""

    before: Answer
    after: Answer
    refused: str = ""


def plan_regrade(answers: Iterable[Answer], edited: Kind) -> list[Regrade]:
    """What the edited question's key would make of each answer. Nothing is written."""
    plan = []
    for answer in answers:
        after = copy(answer)
        try:
            after.kind = answer.kind.rekey(edited)
        except Refusal as refusal:
            plan.append(Regrade(answer, answer, refusal.message))
            continue
        after.shown = to_stored(after.kind)
        mark(after)
        plan.append(Regrade(answer, after))
    return plan


@transaction.atomic
def apply_regrade(plan: Sequence[Regrade]) -> None:
    """Write a plan that was made in the same transaction. Overrides still stand."""
    answers = [each.after for each in plan if not each.refused]
    write(answers, ["shown", "parsed", "credit"])
    _add_up(answers)


@transaction.atomic
def override_mark(answer: Answer, share: Decimal | None) -> None:
    """Set the share of the points by hand, or with None go back to the marker's."""
    if share is not None and not (share.is_finite() and -1 <= share <= 1):
        raise Refusal("A mark cannot be more than the question's points.")
    answer.override = share
    answer.save(update_fields=["override"])
    _add_up([answer])


def _add_up(answers: Sequence[Answer]) -> None:
    ids = sorted({answer.attempt_id for answer in answers})
    for start in range(0, len(ids), BATCH):
        closed = Attempt.objects.filter(pk__in=ids[start : start + BATCH], closed_at__isnull=False)
        closed.update(score=total_score())
