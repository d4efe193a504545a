"""Decks and their cards."""

from django.db import models


class Deck(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title


class Card(models.Model):
    deck = models.ForeignKey(Deck, models.CASCADE, related_name="cards")
    slug = models.SlugField(unique=True, max_length=80)
    position = models.PositiveIntegerField(default=0)
    topic = models.CharField(max_length=200, blank=True)
    question = models.TextField()
    answer = models.TextField()

    def __str__(self) -> str:
        return self.slug
