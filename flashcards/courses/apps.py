from django.apps import AppConfig
from django.db.models.signals import post_save


class CoursesConfig(AppConfig):
    name = "flashcards.courses"

    def ready(self) -> None:
        from flashcards.courses.models import use_own_deck

        post_save.connect(use_own_deck, "decks.Deck")
