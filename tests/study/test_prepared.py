from datetime import timedelta

import pytest

from flashcards.decks.models import Card
from flashcards.prepared import counted, prepared
from flashcards.study.models import Event
from tests.study.helpers import NOON, take


def events(user_id, card_id, action, since, day):
    found = Event.objects.filter(user=user_id, at__gte=since, day__lte=day).order_by("pk")
    if card_id:
        found = found.filter(card=card_id)
    return found.filter(action=action) if action else found


def test_a_prepared_query_gives_what_its_queryset_gives(learner, outsider, cards):
    for minutes, (card, action) in enumerate(zip(cards, ["good", "again", "good"], strict=True)):
        take(learner, card, action, NOON + timedelta(minutes=minutes))
    ready, sizes = prepared(events), set()
    for user_id in (learner.pk, outsider.pk):
        for card_id in (None, cards[0].pk, cards[1].pk):
            for action in ("", "good", "again", "'%s"):
                for since in (NOON, NOON + timedelta(minutes=1)):
                    arguments = user_id, card_id, action, since, NOON.date()
                    rows = ready(*arguments)
                    assert [(e.pk, e.at) for e in rows] == [
                        (e.pk, e.at) for e in events(*arguments)
                    ]
                    sizes.add(len(rows))
    assert sizes == {0, 1, 2, 3}


def test_it_is_built_once_and_keeps_no_result(cards):
    built = []

    @prepared
    def how_many(topic):
        built.append(topic)
        return Card.objects.filter(topic=topic).order_by().values_list(counted("pk"), flat=True)

    assert how_many("new") == how_many("other") == [0]
    Card.objects.update(topic="new")
    assert (how_many("new"), len(built)) == ([len(cards)], 1)


def test_an_id_too_large_for_the_database_matches_nothing(cards):
    assert prepared(lambda pk: Card.objects.filter(pk=pk))(2**70) == []


def test_an_argument_that_is_no_plain_value_is_refused(student):
    with pytest.raises(TypeError, match="User"):
        prepared(lambda user: Event.objects.filter(user=user))(student)
