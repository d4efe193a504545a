"""A course's own decks: new, or copied to be adapted."""

from typing import Any

from django.db import transaction

from flashcards.courses.models import Course
from flashcards.decks.merge import BATCH
from flashcards.decks.models import Card, Deck, next_position
from flashcards.decks.slugs import claim_slug, deck_slug
from flashcards.exchange.models import Media
from flashcards.practice.quizzes.choosing import practice_questions
from flashcards.practice.quizzes.models import Question


def new_deck(course: Course, title: str, description: str = "") -> Deck:
    """It starts as a draft."""
    return Deck.objects.create(
        course=course,
        title=title,
        description=description,
        slug=deck_slug(f"{course.slug[:20]} {title}", None),
        position=next_position(Deck.objects.all()),
        draft=True,
    )


@transaction.atomic
def copy_deck(deck: Deck, course: Course, *, with_hidden_questions: bool) -> Deck:
    """The copy follows no file, so an update to the original leaves it alone."""
    copy = new_deck(course, f"{deck.title[:190]} (adapted)", deck.description)
    if original := course.course_decks.filter(deck=deck, deck__course=None).first():
        copy.uses.update(replaces=deck, released_at=original.released_at)
        copy.position = deck.position
        copy.save(update_fields=["position"])
    questions = deck.questions.filter(retired=False)
    if not with_hidden_questions:
        questions = practice_questions().filter(deck=deck)
    cards = [_detached(card, copy) for card in deck.cards.filter(retired=False)]
    taken = set(Card.objects.values_list("slug", flat=True))
    for card in cards:
        card.slug = claim_slug([f"{card.slug[:60]}-c{course.pk}"], taken)
        card.index()
    Card.objects.bulk_create(cards, BATCH)
    Question.objects.bulk_create([_detached(each, copy) for each in questions], BATCH)
    for each in deck.media.iterator(10):
        Media.objects.create(deck=copy, name=each.name, data=each.data)
    return copy


def _detached(row: Any, deck: Deck) -> Any:
    row.pk, row.deck = None, deck
    row.loaded_into, row.loaded_as, row.loaded = None, "", {}
    return row
