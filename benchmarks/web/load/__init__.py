"""The real server under load, over loopback, on a simulated class with a long history."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from random import Random

from django.conf import settings
from django.contrib.auth.models import User

from benchmarks.web.harness import Row
from benchmarks.web.load import hall, population, reviews, servers
from benchmarks.web.load.browser import Browser
from benchmarks.web.load.learner import Learner, sessions_for


@dataclass(frozen=True)
class Sizes:
    learners: int
    ratings_each: int
    review_seconds: float
    history_rounds: int
    hall: int
    hall_actions: int


FULL = Sizes(1000, 1000, review_seconds=10, history_rounds=60, hall=300, hall_actions=30)
QUICK = Sizes(100, 200, review_seconds=1.5, history_rounds=8, hall=40, hall_actions=1)
REVIEWERS = 50


def rows(quick: bool) -> Iterator[Row]:
    sizes = QUICK if quick else FULL
    course, users = population.enrol("hall", sizes.learners, sizes.ratings_each)
    _, veterans = population.enrol("veteran", population.HISTORIES, 10 * sizes.ratings_each)
    cookies = sessions_for([*users, *veterans])
    reviewers, novices = users[:REVIEWERS], users[REVIEWERS : REVIEWERS + len(veterans)]
    seated = users[-sizes.hall :]

    @contextmanager
    def present(server: servers.Server, some: Sequence[User]) -> Iterator[list[Learner]]:
        with ExitStack() as stack:
            browsers = (stack.enter_context(Browser(server.port, cookies[u.pk])) for u in some)
            yield [Learner(u.pk, b, Random(u.pk)) for u, b in zip(some, browsers, strict=True)]

    copy = reviews.copy_for_stock()
    with servers.stock() as server, present(server, reviewers) as learners:
        theirs = reviews.throughput("runserver, stock SQLite", learners, sizes.review_seconds, copy)
    yield theirs
    with servers.ours() as server:
        server.settle()
        with present(server, reviewers) as learners:
            database = settings.DATABASES["default"]["NAME"]
            ours = reviews.throughput("serve", learners, sizes.review_seconds, database)
        if ours["errors"] or ours["lost"] or ours["logged_unacknowledged"]:
            raise RuntimeError(f"The server failed or miscounted reviews: {ours}")
        yield ours | {"ratio": round(ours["per_second"] / theirs["per_second"], 2)}

        with present(server, novices) as few, present(server, veterans) as many:
            groups = {sizes.ratings_each: few, 10 * sizes.ratings_each: many}
            yield from reviews.by_history(groups, sizes.history_rounds)
        with present(server, seated) as learners, present(server, users[:1]) as (trainer,):
            with hall.lab_training(trainer.browser):
                yield from hall.hall(server, learners, sizes.hall_actions)
                yield from hall.memory(server)
