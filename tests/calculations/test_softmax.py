import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from tests.calculations.language import refusal, run, send, values


@pytest.mark.parametrize("seed", range(12))
def test_probabilities_and_loss_agree_with_scipy_at_any_scale_and_temperature(seed):
    rng = np.random.default_rng(seed)
    scores = (rng.normal(size=5) * 10 ** (seed % 3) + rng.choice([0, 5000, -5000])).round(2)
    heat = (1, 0.5, 4, 0.1)[seed % 4]
    found = values("softmax", scores=" ".join(map(str, scores)), target=3, temperature=heat)
    assert found["probabilities"] == pytest.approx(softmax(scores / heat))
    assert found["loss"] == pytest.approx(-log_softmax(scores / heat)[2])
    assert found["one_hot"] == [0, 0, 1, 0, 0]


@pytest.mark.parametrize("scores", ["2 −1", "[2, -1]", "2\n-1", "a 2\nb -1", "a: 2, b: -1"])
def test_scores_may_be_plain_or_labelled(scores):
    assert values("softmax", scores=scores, target=2)["loss"] == pytest.approx(3.048587)


def test_only_large_scores_are_shifted_unless_asked():
    assert values("softmax", scores="802 800")["shifted"] == [0, -2]
    assert "shifted" not in values("softmax", scores="2 0")
    assert values("softmax", scores="2 0", shift="yes")["shifted"] == [0, -2]
    assert values("softmax", scores="802", shift="yes")["shifted"] == [0]


def test_even_a_vanishing_probability_can_be_sent_to_sampling():
    assert send(run("softmax", scores="a 0\nb 700"), "sampling").values()["words"][0] == "b"


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("scores", "1 two 3"),
        ("scores", "1 2\n3 4"),
        ("scores", "1e9 0"),
        ("scores", "1 " * 51),
        ("target", "3"),
        ("temperature", "0"),
    ],
)
def test_bad_input_is_refused_by_field(field, typed):
    assert refusal("softmax", **{"scores": "1 2", field: typed}).field == field
