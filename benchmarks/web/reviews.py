"""A learner's first sitting, as htmx sends it. Each rating is committed and synced."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from benchmarks.web.harness import HTMX, Row, body, measure, visitor
from flashcards.decks.models import Card
from flashcards.study.models import MOST_NEW_PER_DAY, Event, Learner

# The form under a question, which names the card and the version of its schedule.
CARD_FORM = re.compile(r'action="(/study/\d+/act/)".*?name="version" value="(\d+)"', re.DOTALL)


def rows(quick: bool) -> Iterator[Row]:
    user = User.objects.create_user("reviewer")
    Learner.objects.create(user=user, time_zone="Europe/London", new_per_day=MOST_NEW_PER_DAY)
    client = visitor(user)
    cards = list(Card.objects.values_list("pk", flat=True))[: 20 if quick else None]
    repeats = len(cards) - 1
    get = partial(client.get, headers=HTMX)
    forms: list[tuple[str, str]] = []

    def read(response: Any) -> None:
        forms[:] = CARD_FORM.findall(body(response).decode())

    def rate() -> Any:
        address, version = forms[0]
        return client.post(address, {"action": "good", "version": version}, headers=HTMX)

    answers = (reverse("study:answer", args=[card]) for card in cards)
    yield measure("study", "reveal the answer", lambda: get(next(answers)), repeats)
    yield measure("study", "a question", partial(get, reverse("study:study")), repeats, read)
    yield measure("study", "rate, and get the next question", rate, repeats, read)
    if Event.objects.filter(user=user).count() != len(cards):
        raise RuntimeError("Some ratings were not recorded, so their times mean nothing.")
    yield measure("study", "home", partial(client.get, "/"), repeats)
