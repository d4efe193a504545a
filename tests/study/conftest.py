import pytest

from flashcards.study.models import Learner
from tests.study.helpers import make_deck


@pytest.fixture
def cards(db):
    return make_deck()


@pytest.fixture
def learner(student):
    return Learner.objects.create(user=student, time_zone="Europe/London")
