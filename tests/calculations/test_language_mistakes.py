"""Wrong answers, each worked out here by the wrong rule, are traced to that rule."""

from math import exp, log, tanh

import pytest

from engine.sheet.marking import mark
from tests.calculations.language import SAM, run

TICK = {"embeddings": "a 1\nb -1", "W": 0.5, "U": 0.8, "V": "1\n-1", "sentence": "a b", "rate": 0.5}
H = tanh(0.5)
ARRIVING = 2 / (1 + exp(-2 * H))  # Vᵀ(y − t), where b is true
SLOPE = ARRIVING * (1 - H**2)
SCORES = {"scores": "2 1", "target": 2}
BIGRAM = {"text": SAM, "history": "i", "word": "do"}


@pytest.mark.parametrize(
    ("name", "typed", "key", "answer", "mistake"),
    [
        ("softmax", SCORES, "loss", log(1 + exp(-1)), "wrong-word"),
        ("softmax", SCORES, "loss", log(3), "no-exponential"),
        ("softmax", SCORES, "loss", -log(1 + exp(1)), "sign-lost"),
        ("sampling", {"example": "drinks"}, "words", "tea", "likeliest-taken"),
        ("rnn-generation", {"example": "pets", "draws": 0.7}, "words", "cats", "likeliest-taken"),
        ("rnn-training", TICK, "updated_W", 0.5 + 0.5 * SLOPE, "step-up"),
        ("rnn-training", TICK, "updated_W", 0.5 - SLOPE, "no-rate"),
        (
            "ngram",
            BIGRAM | {"word": "am", "history": "do", "add_k": 1},
            "probability",
            1 / 13,
            "reversed",
        ),
        ("ngram", BIGRAM | {"add_k": 1}, "probability", 2 / 3, "v-left-out"),
        ("ngram", {"example": "restaurant"}, "probability", 827 / 843, "partial-row-sum"),
        ("sentence", {"example": "given"}, "perplexity", 64**0.25, "start-counted"),
        ("parameters", {"vocabulary_size": 90, "hidden": 7}, "parameters", "1260", "no-recurrence"),
    ],
)
def test_a_wrong_rule_is_named(name, typed, key, answer, mistake):
    written = answer if isinstance(answer, str) else f"{answer:.4f}"
    found = mark(run(name, **typed), {key: written})[key]
    assert found.verdict == "wrong"
    assert mistake in [each.id for each in found.mistakes]


def test_a_hand_worked_update_is_correct():
    answers = {"gradient_W": f"{SLOPE:.3f}", "updated_W": f"{0.5 - 0.5 * SLOPE:.3f}"}
    assert {m.verdict for m in mark(run("rnn-training", **TICK), answers).values()} == {"correct"}


def test_the_slope_left_out_on_the_way_back_is_named():
    answers = {"h": f"{H:.4f}", "gradient_W": f"{ARRIVING:.4f}"}
    found = mark(run("rnn-training", **TICK), answers)["gradient_W"]
    assert [each.id for each in found.mistakes] == ["no-activation"]
