"""What a simulated learner does. Each step of an activity is one click, and yields its name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils.crypto import get_random_string

from benchmarks.web.browser import Browser, Failure
from engine.calculations import NAMES, calculation
from flashcards.practice.models import Support
from flashcards.study.scheduling import RATINGS

REVEAL, ACT = r"/study/\d+/\?[^\"]*", r"/study/\d+/act/"
CHECK, PUT_OFF = r"/practice/[\w-]+/problems/\w+/[^\"]*", r"/practice/[\w-]+/schedule/"
# A rating that the server acknowledged: the user, the card and the rating.
Rating = tuple[int, int, str]


@transaction.atomic
def sessions_for(users: Sequence[User]) -> dict[int, dict[str, str]]:
    """Each user's cookies once signed in, by their id."""
    cookies = {}
    for user in users:
        session = SessionStore()
        session[SESSION_KEY] = str(user.pk)
        session[BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        session[HASH_SESSION_KEY] = user.get_session_auth_hash()
        session.create()
        cookies[user.pk] = {
            settings.SESSION_COOKIE_NAME: str(session.session_key),
            settings.CSRF_COOKIE_NAME: get_random_string(32),
        }
    return cookies


@dataclass
class Learner:
    user_id: int
    browser: Browser
    rng: Random
    rated: list[Rating] = field(default_factory=list)

    def review(self) -> Iterator[str]:
        """Reveal a card and rate it, which brings the next question."""
        browser = self.browser
        if browser.form(PUT_OFF):  # A calculation has come up in the queue.
            browser.submit(PUT_OFF, {"action": "bury"})
            yield "open the queue"
        elif not browser.form(REVEAL):
            browser.get("/study/")
            yield "open the queue"
        else:
            browser.submit(REVEAL, {})
            yield "reveal"
            card = int(browser.address.split("/")[2])
            [rating] = self.rng.choices(RATINGS, [12, 10, 70, 8])
            if "already dealt with" in browser.submit(ACT, {"action": rating}):
                raise Failure("a rating was refused")
            self.rated.append((self.user_id, card, rating))
            yield "rate"

    def explore(self) -> Iterator[str]:
        """Open a worked page, and then twice put in numbers that no one else has."""
        name = self.rng.choice(NAMES)
        self.browser.get(f"/worked/{name}/")
        yield "open a worked page"
        for _ in range(2):
            self.browser.post(f"/worked/{name}/", calculation(name).draw(self.rng).inputs)
            yield "work own numbers"

    def practise(self) -> Iterator[str]:
        """Draw a problem and get every step wrong, which is the dearest to mark, twice."""
        name = self.rng.choice(NAMES)
        self.browser.get(f"/practice/{name}/?support={Support.ALL_STEPS}")
        yield "draw a problem"
        for _ in range(2):
            if self.browser.form(CHECK):
                boxes = re.findall(r'name="(answer:[^"]+)"', self.browser.page)
                typed = {box: f"{self.rng.random():.3f}" for box in boxes}
                self.browser.submit(CHECK, {"move": "check", **typed})
                yield "mark"
