import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.calculations.language import (
    G,
    as_typed,
    figure,
    forward,
    random_network,
    refusal,
    run,
    send,
    values,
)

WORDS = ["cow", "ant", "doe", "ant", "bee"]
SENTENCE = " ".join(WORDS)


@pytest.mark.parametrize("extras", [False, True])
@pytest.mark.parametrize("activation", G)
def test_states_predictions_and_loss_agree_with_numpy(activation, extras):
    network = random_network(1, extras=extras)
    found = values("rnn", **as_typed(network), sentence=SENTENCE, activation=activation)
    states, ys, loss = forward(network, WORDS, activation)
    assert_allclose(found["h"], states, atol=1e-12)
    assert_allclose(found["y"], ys)
    assert_allclose([found["loss"], found["perplexity"]], [loss, np.exp(loss)])


def test_v_needs_no_row_for_the_start_marker_wherever_its_embedding_stands():
    network = random_network(1)
    typed = as_typed(network)
    typed["embeddings"] = f"<s> {network['embeddings'][2].tolist()}\n{typed['embeddings']}"
    found = values("rnn", **typed, sentence="<s> ant doe ant bee")  # <s> has cow's vector
    assert_allclose(found["y"], forward(network, WORDS)[1])
    assert refusal("rnn", **typed, sentence="ant <s>").field == "sentence"


def test_input_vectors_need_no_output_layer():
    assert values("rnn", example="memory") == {"h": [[1], [0.5], [0.25], [0.125]]}


def test_one_word_is_shown_after_the_sentences_history_and_after_another():
    network = random_network(2)
    sheet = run("rnn", **as_typed(network), sentence=SENTENCE, other="bee bee")
    shown = {node.key: [float(v) for v in node.values] for node in figure(sheet, "histories").nodes}
    assert_allclose(shown["h0"], forward(network, WORDS)[0][-1])
    assert_allclose(shown["h2"], forward(network, ["bee", "bee", "ant", "bee"])[0][-1])


def test_the_network_goes_onward_unchanged():
    typed = as_typed(random_network(3, extras=True))
    sheet = run("rnn", **typed, sentence=SENTENCE, activation="sigmoid")
    found = sheet.values()
    assert send(sheet, "softmax").values()["loss"] == pytest.approx(found["losses"][-1])
    assert send(sheet, "rnn-training").values()["loss"] == found["loss"]
    expected = values("rnn-generation", **typed, activation="sigmoid")
    assert send(sheet, "rnn-generation").values() == expected


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"W": "1 2 3\n4 5 6"}, "W"),
        ({"U": "1"}, "U"),
        ({"V": "1 2"}, "V"),
        ({"h0": "1"}, "h0"),
        ({"sentence": "cats"}, "sentence"),
        ({"sentence": "cats fly"}, "sentence"),
        ({"other": "fly"}, "other"),
        ({"W": "1e9 0\n0 1", "activation": "relu"}, "V"),
    ],
)
def test_bad_input_is_refused_by_field(typed, field):
    assert refusal("rnn", example="cats", **typed).field == field
