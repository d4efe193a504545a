from django.apps import AppConfig


class QuizzesConfig(AppConfig):
    name = "flashcards.practice.quizzes"

    def ready(self) -> None:
        from engine.pages import visitors
        from flashcards.practice.quizzes import attempts

        visitors.guest_merging.connect(attempts.merge_guest)
