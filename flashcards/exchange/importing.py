"""Planning what a file would do to a deck, and then doing all of it or none."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, Sum
from django.db.models.functions import Length

from engine.sheet.refusal import Refusal
from flashcards.decks.faults import card_faults
from flashcards.decks.markup import tex_faults
from flashcards.decks.merge import (
    Outcome,
    Plan,
    apply_merge,
    merge_fields,
    plan_merge,
    upsert,
)
from flashcards.decks.models import Card, Deck
from flashcards.decks.records import DeckRecord
from flashcards.exchange.destination import deck_for, keep_as_edits
from flashcards.exchange.found import Found, QuestionRecord, Remark, strings_in
from flashcards.exchange.identity import Words, recognise
from flashcards.exchange.limits import MAX_PRIVATE_CARDS, MAX_PRIVATE_MEDIA, MB
from flashcards.exchange.models import Media
from flashcards.exchange.suggestions import demo_of, suggest
from flashcards.practice.quizzes.kinds import Multiple, Single
from flashcards.practice.quizzes.models import Question

KEPT = "changed both here and in the file. The edit made here is kept."


@dataclass(frozen=True)
class Entry:
    """What becomes of one card or question, which is given as it will then be."""

    id: str
    where: str
    row: Card | Question
    outcome: Outcome
    conflicts: tuple[str, ...]

    @property
    def is_card(self) -> bool:
        return isinstance(self.row, Card)

    @property
    def distractors(self) -> list[str]:
        """The wrong options of a question that offers a choice."""
        if isinstance(self.row, Question) and isinstance(kind := self.row.kind, Single | Multiple):
            return [option.text for option in kind.options if option.weight <= 0]
        return []

    @property
    def overruled(self) -> list[tuple[str, str]]:
        """What the file says for each field in conflict."""
        return [(name, "\n".join(strings_in(self.row.loaded[name]))) for name in self.conflicts]


@dataclass
class Import:
    found: Found
    cards: Plan
    entries: list[Entry]
    missing: list[Card | Question]

    @property
    def deck(self) -> Deck:
        return self.cards.deck

    def counts(self) -> dict[str, int]:
        outcomes = Counter(entry.outcome for entry in self.entries)
        return {outcome.value: outcomes[outcome] for outcome in Outcome}

    def conflicts(self) -> list[Remark]:
        pairs = [("the deck", self.cards.deck_conflicts)]
        pairs += [(entry.where, entry.conflicts) for entry in self.entries]
        return [Remark(where, f"{', '.join(names)}: {KEPT}") for where, names in pairs if names]

    @cached_property
    def warnings(self) -> list[Remark]:
        return list(dict.fromkeys([*self.found.warnings, *self._faults()]))

    def _faults(self) -> Iterator[Remark]:
        places = self.found.places
        for card in self.found.cards:
            yield from (Remark(places[card.id], fault) for fault in card_faults(card))
        for question in self.found.questions:
            for text in strings_in(question.fields["content"]):
                yield from (Remark(places[question.id], str(each)) for each in tex_faults(text))
        for entry in self.entries:
            if entry.row.retired:
                yield Remark(entry.where, "It was removed from the deck here, and stays removed.")
        if self.deck.retired:
            yield Remark("the deck", "It is retired, and stays hidden until it is brought back.")

    @cached_property
    def offers(self) -> list[tuple[Entry, str]]:
        """A calculation for each new card whose words match one."""
        return [
            (entry, name)
            for entry in self.entries
            if entry.outcome is Outcome.ADDED and isinstance(entry.row, Card) and not entry.row.demo
            if (name := suggest(entry.row.question, entry.row.answer))
        ]

    @transaction.atomic
    def apply(self, demos: Collection[str] = ()) -> None:
        """`demos` are the ids of the cards that take their offer. It counts as a local edit."""
        for entry, name in self.offers if demos else ():
            if entry.id in demos and isinstance(entry.row, Card):
                entry.row.demo = demo_of(name).as_stored()
        apply_merge(self.cards)
        questions = [entry.row for entry in self.entries if isinstance(entry.row, Question)]
        for question in questions:
            question.loaded_into = self.deck
        upsert(Question, questions)
        stored = set(self.deck.media.values_list("name", flat=True))
        for name, data in self.found.media.items():
            if name not in stored:
                Media.objects.create(deck=self.deck, name=name, data=data)
        if self.deck.owner:
            _check_room(self.deck.owner)


def _check_room(owner: User) -> None:
    media = Media.objects.filter(deck__owner=owner).aggregate(size=Sum(Length("data"), default=0))
    items = sum(model.objects.filter(deck__owner=owner).count() for model in (Card, Question))
    if items > MAX_PRIVATE_CARDS or media["size"] > MAX_PRIVATE_MEDIA:
        raise Refusal(
            f"Your private decks can hold {MAX_PRIVATE_CARDS:,} cards and "
            f"{MAX_PRIVATE_MEDIA // MB} MB of media in all. Delete a deck first."
        )


def plan_import(found: Found, owner: User | None = None, into: Deck | None = None) -> Import:
    """What importing would do to the owner's decks, or to the shared ones. Nothing is written.

    A plan goes stale, so plan again in the transaction that applies it.
    """
    if into is None and found.carries is not None:
        into = deck_for(found, owner)
    ids = _ids(found, into)
    cards = tuple(
        card if ids[card.id] == card.id else replace(card, id=ids[card.id]) for card in found.cards
    )
    record = DeckRecord(found.slug, found.title, found.description, cards)
    only = found.carries
    if into and into.pk and into.slug == found.exported_from:
        # Its backs have the key points and the working run into them, which would spoil the cards.
        only = set()
        found.warn("the deck", "This package was exported from it, so only new cards are taken.")
    plan = plan_merge(record, owner=owner, into=into, only=only)
    keep_as_edits(plan)
    entries = [
        Entry(given.id, found.places[given.id], change.card, change.outcome, change.conflicts)
        for given, change in zip(found.cards, plan.changes, strict=True)
    ]
    known = _known_questions(plan.deck)
    start = max((question.position for question in known.values()), default=0)
    for number, given in enumerate(found.questions, start + 1):
        stored = known.pop(ids[given.id], None) or Question(deck=plan.deck, position=number)
        stored.loaded_as = ids[given.id]
        entries.append(_merge_question(found, given, stored))
    # A file of cards says nothing of the deck's questions, nor one of questions of its cards.
    is_whole = found.carries is None
    missing: list[Card | Question] = list(plan.missing) if found.cards or is_whole else []
    if found.questions or is_whole:
        missing += [each for each in known.values() if each.loaded and not each.retired]
    return Import(found, plan, entries, missing)


def _ids(found: Found, deck: Deck | None) -> dict[str, str]:
    """The id in the deck of each item in the file."""
    ids = {name: name for name in found.places}
    if deck is None or deck.pk is None or not found.unnamed:
        return ids
    cards = {card.id: (card.question, card.answer) for card in found.cards}
    questions = {each.id: _words(each.fields) for each in found.questions}
    for given, rows in ((cards, deck.loaded_cards), (questions, deck.loaded_questions)):
        if unnamed := {name: words for name, words in given.items() if name in found.unnamed}:
            named = given.keys() - unnamed.keys()
            loaded = rows.values_list("loaded_as", "loaded").iterator()
            known = {name: _words(fields) for name, fields in loaded if name not in named}
            ids |= recognise(unnamed, known)
    return ids


def _words(fields: Mapping[str, Any]) -> Words:
    if "content" in fields:
        key = fields["content"] | {"text": fields.get("name")}
        return fields["content"]["text"], json.dumps(key, sort_keys=True, separators=(",", ":"))
    return fields.get("question", ""), fields.get("answer", "")


def question_id(question: Question) -> str:
    """What a file calls it. One that was written here, or moved here, goes by its number."""
    is_loaded_here = question.loaded_into_id == question.deck_id
    return question.loaded_as if is_loaded_here else f"question-{question.pk}"


def _known_questions(deck: Deck) -> dict[str, Question]:
    if deck.pk is None:
        return {}
    rows = Question.objects.filter(Q(loaded_into=deck) | Q(deck=deck))
    return {
        row.loaded_as if row.loaded_into_id == deck.pk else question_id(row): row for row in rows
    }


def _merge_question(found: Found, given: QuestionRecord, question: Question) -> Entry:
    if question.pk is None:
        question.loaded = given.fields
        for name, value in given.fields.items():
            setattr(question, name, value)
        return Entry(given.id, found.places[given.id], question, Outcome.ADDED, ())
    updated, conflicts = merge_fields(question, question.loaded | given.fields)
    outcome = Outcome.UPDATED if updated else Outcome.UNCHANGED
    return Entry(given.id, found.places[given.id], question, outcome, conflicts)
