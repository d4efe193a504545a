import pytest

from tests.decks.samples import DECK, load


@pytest.fixture
def deck(db):
    return load(DECK).deck
