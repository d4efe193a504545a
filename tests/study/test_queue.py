from datetime import timedelta

from flashcards.decks.access import visible_cards
from flashcards.study import log
from flashcards.study.models import Item
from flashcards.study.queue import Queue
from flashcards.study.scheduling import DAY
from tests.study.helpers import NOON, make_deck, take

MINUTE = timedelta(minutes=1)


def queue(learner, now=NOON, **chosen):
    return Queue(learner, visible_cards(learner.user).filter(**chosen), now)


def test_a_learning_step_comes_back_when_its_time_has_come(learner, cards):
    take(learner, cards[0], "again")
    assert queue(learner).next_card_id() == cards[1].pk
    assert queue(learner, NOON + MINUTE).next_card_id() == cards[0].pk


def test_with_nothing_else_left_steps_come_early_but_not_twice_running(learner, cards):
    for card, action in zip(cards, ["easy", "good", "again"], strict=True):
        take(learner, card, action)
    assert queue(learner).next_card_id(just_seen=cards[2].pk) == cards[1].pk


def test_a_review_falls_due_as_its_day_begins_and_comes_before_new_cards(learner, cards):
    take(learner, cards[2], "easy")
    turn = NOON.replace(hour=4) + 8 * DAY
    assert queue(learner, turn - MINUTE).next_card_id() == cards[0].pk
    assert queue(learner, turn).next_card_id() == cards[2].pk
    assert queue(learner).next_due() == (8, 1)


def test_the_daily_limit_spans_decks_and_undo_gives_the_place_back(learner, cards):
    make_deck("other")
    learner.new_per_day = 1
    event = take(learner, cards[0], "easy")
    assert queue(learner, deck__slug="other").next_card_id() is None
    assert queue(learner, NOON + DAY).new_ids == [cards[1].pk]
    log.undo(learner, event.pk, now=NOON)
    assert queue(learner).new_ids == [cards[0].pk]


def test_a_buried_card_is_back_tomorrow_and_a_suspended_one_when_restored(learner, cards):
    take(learner, cards[0], "again")
    take(learner, cards[0], "bury")
    take(learner, cards[1], "suspend")
    assert (queue(learner).left, queue(learner).next_due()) == (1, (1, 1))
    tomorrow = queue(learner, NOON + DAY)
    assert (tomorrow.learning, tomorrow.new_ids) == (1, [cards[2].pk])
    take(learner, cards[1], "restore")
    assert queue(learner).next_card_id() == cards[1].pk


def test_retired_cards_and_skills_do_not_disturb_the_cards_queue(learner, cards):
    take(learner, Item(skill="ppmi"), "again")
    take(learner, cards[0], "again")
    cards[0].retired = True
    cards[0].save()
    assert (queue(learner).learning, queue(learner).new) == (0, 2)
