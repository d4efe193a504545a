"""The fixed cast, and seeded property tests."""

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def instructor(django_user_model):
    return django_user_model.objects.create_superuser("instructor")


@pytest.fixture
def student(django_user_model):
    return django_user_model.objects.create_user("student")


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider")


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum("Chromium" in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(
            f"Skipped the {count} browser tests: Chromium is not on the PATH.", yellow=True
        )
