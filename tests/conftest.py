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
