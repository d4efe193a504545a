from dataclasses import replace

import pytest

from flashcards.decks.access import visible_cards
from flashcards.decks.merge import local_edits, plan_merge
from flashcards.decks.models import Card, Deck
from flashcards.decks.records import ID, CardRecord, DeckRecord
from tests.decks.samples import DECK, load, numbered, revised

pytestmark = pytest.mark.django_db


def counts(plan):
    return {name: count for name, count in plan.counts().items() if count}


def edit(slug, /, **fields):
    Card.objects.filter(slug=slug).update(**fields)


def test_planning_writes_nothing():
    assert counts(plan_merge(DECK)) == {"added": 3}
    assert not Deck.objects.exists()


def test_loading_twice_changes_nothing(deck):
    before = list(Card.objects.values())
    assert counts(load(DECK)) == {"unchanged": 3}
    assert list(Card.objects.values()) == before


def test_a_revised_card_is_updated_in_place_and_found_by_its_new_words(deck):
    pk = Card.objects.get(slug="s-3").pk
    assert counts(load(revised("s-3", answer="Scarcity."))) == {"updated": 1, "unchanged": 2}
    assert Card.objects.get(search_text__contains="scarcity").pk == pk


def test_an_edit_survives_while_the_other_fields_follow_the_file(deck):
    edit("s-3", answer="Mine.")
    assert counts(load(revised("s-3", question="New?"))) == {"updated": 1, "unchanged": 2}
    card = Card.objects.get(slug="s-3")
    assert (card.question, card.answer) == ("New?", "Mine.")


def test_a_conflict_keeps_the_edit_and_remembers_what_the_file_says(deck):
    edit("s-3", answer="Mine.")
    plan = load(revised("s-3", answer="Theirs."))
    assert [change.conflicts for change in plan.changes] == [(), (), ("answer",)]
    card = Card.objects.get(slug="s-3")
    assert card.answer == "Mine."
    assert local_edits(card) == {"answer": "Theirs."}


def test_the_same_change_on_both_sides_is_no_conflict(deck):
    edit("s-3", answer="Same.")
    assert counts(load(revised("s-3", answer="Same."))) == {"unchanged": 3}


def test_a_card_that_leaves_the_file_is_reported_and_kept(deck):
    plan = load(replace(DECK, cards=DECK.cards[:2]))
    assert [card.slug for card in plan.missing] == ["s-3"]
    assert visible_cards(None).count() == 3


def test_a_card_put_in_first_moves_the_rest_without_counting_as_an_update(deck):
    plan = load(replace(DECK, cards=(CardRecord("s-0", "Q", "A"), *DECK.cards)))
    assert counts(plan) == {"added": 1, "unchanged": 3}
    assert [card.slug for card in visible_cards(None)] == ["s-0", "s-1", "s-2", "s-3"]


def test_retired_cards_and_decks_stay_retired(deck):
    edit("s-3", retired=True)
    load(revised("s-3", answer="New."))
    assert [card.slug for card in visible_cards(None)] == ["s-1", "s-2"]
    Deck.objects.update(retired=True)
    load(DECK)
    assert not visible_cards(None).exists()


def test_renamed_and_moved_things_are_still_recognised(deck):
    other = Deck.objects.create(slug="other", title="Other")
    Deck.objects.filter(pk=deck.pk).update(slug="renamed", title="Our title")
    edit("s-3", slug="moved", deck=other)
    load(replace(revised("s-3", answer="New."), description="New words."))
    deck.refresh_from_db()
    assert (deck.title, deck.description) == ("Our title", "New words.")
    assert (Deck.objects.count(), Card.objects.count()) == (2, 3)
    assert other.cards.get().answer == "New."


def test_a_card_written_here_is_neither_missing_nor_overwritten(deck):
    Card.objects.create(deck=deck, slug="own", question="Q", answer="Mine.")
    assert load(DECK).missing == ()
    plan = load(replace(DECK, cards=(*DECK.cards, CardRecord("own", "Q", "Theirs."))))
    assert plan.changes[-1].conflicts == ("answer",)
    assert Card.objects.get(slug="own").answer == "Mine."


def test_a_private_copy_leaves_the_shared_deck_and_its_addresses_alone(student):
    private = revised("s-3", answer="Private.")
    load(private, owner=student)
    load(DECK)
    assert counts(load(private, owner=student)) == {"unchanged": 3}
    assert Card.objects.get(slug="s-3").answer == "Rare words."
    assert (visible_cards(None).count(), visible_cards(student).count()) == (3, 6)


def test_any_id_gets_an_address_of_its_own(deck):
    ids = ["s-1", "a/b", "a?b", "词", "x" * 200]
    record = DeckRecord("odd", "Odd", cards=tuple(CardRecord(each, "Q", "A") for each in ids))
    slugs = {card.slug for card in load(record).deck.cards.all()}
    assert len(slugs) == len(ids)
    assert all(map(ID.fullmatch, slugs))
    assert counts(load(record)) == {"unchanged": len(ids)}


def test_cards_are_written_in_bulk(django_assert_max_num_queries):
    for answer in ("First.", "Second."):
        with django_assert_max_num_queries(15):
            load(numbered(300, answer))
    assert Card.objects.filter(answer="Second.").count() == 300
