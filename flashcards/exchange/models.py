"""Media, and files that await their import. Both are in the database, so backups hold them."""

from django.conf import settings
from django.db import models

from flashcards.decks.models import Deck
from flashcards.exchange import formats
from flashcards.exchange.found import Found


class Media(models.Model):
    deck = models.ForeignKey(Deck, models.CASCADE, related_name="media")
    name = models.CharField(max_length=40)  # From `media.stored_name`.
    data = models.BinaryField()

    class Meta:
        verbose_name_plural = "media"
        constraints = [models.UniqueConstraint(fields=["name", "deck"], name="media_once")]

    def __str__(self) -> str:
        return self.name


class Upload(models.Model):
    """A file between its preview and its import."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.DateTimeField()
    name = models.CharField(max_length=255)
    options = models.JSONField()  # The fields of `formats.Options`.
    is_shared = models.BooleanField()
    into = models.ForeignKey(Deck, models.CASCADE, null=True, related_name="+")
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.name or "The pasted text"

    def read(self) -> Found:
        return formats.read(bytes(self.data), self.name, formats.Options(**self.options))


class WaitingMedia(models.Model):
    """An upload's picture or sound, unpacked once so that its preview can show it."""

    upload = models.ForeignKey(Upload, models.CASCADE)
    name = models.CharField(max_length=40, db_index=True)
    data = models.BinaryField()

    class Meta:
        verbose_name_plural = "waiting media"

    def __str__(self) -> str:
        return self.name
