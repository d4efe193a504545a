import pytest

from engine.pages.labs import child, recipes, shelf


@pytest.fixture(autouse=True)
def _empty_memory():
    """Each test starts as a new web process would."""
    shelf.forget()


@pytest.fixture
def in_process(monkeypatch):
    """Jobs train in the test's own process, which spares it a second for each."""

    def train(text, recipe, report):
        try:
            return recipes.train(text, recipe).to_bytes()
        except ValueError as error:
            raise child.Failed(str(error)) from error

    monkeypatch.setattr(child, "train_apart", train)
