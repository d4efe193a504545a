from typing import Any

from django.core.management.base import BaseCommand

from flashcards.study.log import rebuild
from flashcards.study.models import Learner


class Command(BaseCommand):
    help = "Recompute every learner's schedule from the review log. Safe while serving."

    def handle(self, *args: Any, **options: Any) -> None:
        changes = [rebuild(learner) for learner in Learner.objects.all()]
        self.stdout.write(f"Learners checked: {len(changes)}. Schedules corrected: {sum(changes)}.")
