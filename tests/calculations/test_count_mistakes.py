import pytest

from engine.sheet.marking import mark
from tests.calculations.counting import run

NEAR = {"text": "b b b a b b\nb c", "window": 3, "word": "a", "context": "b"}
SPECTRUM = {"singular_values": "6 3 2 1"}


@pytest.mark.parametrize(
    ("name", "typed", "key", "answer", "mistake"),
    [
        ("cooccurrence", NEAR, "count", "3", "one-side"),
        ("cooccurrence", NEAR, "count", "2", "whole-width"),
        ("cooccurrence", NEAR, "count", "6", "across-lines"),
        ("cooccurrence", NEAR | {"weighting": "ramp"}, "count", "5", "unweighted"),
        ("correlation", {"example": "frequent-word"}, "rooted", "0.428", "not-rooted"),
        ("cosine", {"a": "1 2 2", "b": "0 3 4"}, "cosine", "1.75", "lengths-added"),
        ("svd", SPECTRUM, "variance_captured", "0.90", "squared"),
        ("svd", SPECTRUM | {"share": "squared"}, "variance_captured", "0.75", "not-squared"),
        ("svd", SPECTRUM | {"variance": 0.8}, "k", "2", "one-short"),
    ],
)
def test_a_common_mistake_is_named(name, typed, key, answer, mistake):
    found = mark(run(name, **typed), {key: answer})[key]
    assert found.verdict == "wrong"
    assert mistake in [each.id for each in found.mistakes]


def test_a_share_exactly_on_the_target_is_marked_as_enough():
    sheet = run("svd", **SPECTRUM, variance=0.75)
    assert [mark(sheet, {"k": k})["k"].verdict for k in "23"] == ["correct", "wrong"]
