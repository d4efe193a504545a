import sys

import pytest

from tests.site.processes import Store, output

# These tests signal processes, and set their limits as only Linux can.
collect_ignore_glob = [] if sys.platform == "linux" else ["test_*"]


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    with Store.made(tmp_path_factory.mktemp("prepared") / "data") as store:
        prepare = (
            "import sys; from django.conf import settings;"
            "from studyapp.server import database, static;"
            "database.prepare(sys.stdout); static.collect(settings.DATA_DIR / 'static')"
        )
        output(store.folder, "shell", "-c", prepare, **store.settings)
        yield store


@pytest.fixture
def store(prepared, tmp_path):
    """A site with the shipped decks, and no learner."""
    with Store.made(tmp_path / "data", like=prepared) as made:
        yield made
