import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from tests.calculations.counting import figure, refused, run


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_the_cosine_and_the_drawn_angle_agree_with_scikit_learn(size):
    a, b = np.random.default_rng(size).normal(size=(2, size)).round(3)
    sheet = run("cosine", a=a.tolist(), b=b.tolist())
    expected = pytest.approx(cosine_similarity([a], [b])[0, 0])
    assert sheet.values()["cosine"] == expected
    tips = np.array([(p.x, p.y) for p in figure(sheet, "angle").points], dtype=float)
    assert cosine_similarity(tips)[0, 1] == expected
    assert np.linalg.norm(tips, axis=1) == pytest.approx(np.linalg.norm([a, b], axis=1))


@pytest.mark.parametrize(
    ("b", "angle"), [("2 2 2", 0), ("1 -1 0", 90), ("-1e-300 -1e-300 -1e-300", 180)]
)
def test_the_angle_is_labelled_in_degrees(b, angle):
    assert figure(run("cosine", a="1 1 1", b=b), "angle").angle_label == f"{angle}°"


def test_zero_and_unequal_vectors_are_refused():
    assert refused("cosine", a="0 0", b="1 2") == "a"
    assert refused("cosine", a="1 2", b="1 2 3") == "b"
