from django.apps import AppConfig


class PagesConfig(AppConfig):
    name = "engine.pages"
    verbose_name = "Labs"

    def ready(self) -> None:
        from engine.pages.labs.texts import merge_guest
        from engine.pages.visitors import guest_merging

        guest_merging.connect(merge_guest)
