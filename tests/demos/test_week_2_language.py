"""What the notices of week 2 say about language models is true of their demos' numbers."""

from itertools import pairwise

import numpy as np
import pytest

from tests.demos.shipped import claim, falling, largest, likeliest


@claim("w2-19")
def test_rows_are_distributions_whose_entries_multiply_to_a_sentence(demo):
    following, sentence = demo
    table = following.table("probability-table")
    assert following.matrix("probability-table").sum(axis=1) == pytest.approx(1)
    entries = [table[a][b] for a, b in pairwise(["<s>", "cats", "chase", "mice", "</s>"])]
    assert sentence["probability"] == pytest.approx(np.prod(entries))


@claim("w2-20")
def test_a_count_is_divided_by_that_of_its_history(demo):
    text = demo.inputs["text"]
    assert demo["probability"] == text.count("cats chase mice") / text.count("cats chase") < 1


@claim("w2-21")
def test_counts_fall_to_nothing_as_the_history_grows(demo):
    occurs = {history: row["occurs"] for history, row in demo.table("vanishing").items()}
    assert falling([occurs["the"], occurs["chased the"], occurs["mouse chased the"]])
    assert occurs["the mouse chased the"] == 0


@claim("w2-22")
def test_a_bigram_model_uses_only_the_last_word(demo):
    text = demo.inputs["text"]
    assert "dogs chase mice" not in text
    assert demo.inputs["history"] == "dogs chase"
    assert demo["probability"] == pytest.approx(text.count("chase mice") / text.count("chase"))


@claim("w2-23")
def test_a_bigram_is_divided_by_its_earlier_word(demo):
    counts = demo.table("counts")
    assert demo["probability"] == counts["cats"]["chase"] / counts["cats"]["total"]
    assert counts["cats"]["total"] != counts["chase"]["total"]


@claim("w2-24")
def test_four_words_need_the_five_factors_on_the_card(demo):
    assert demo["factors"] == [0.25, 0.33, 0.0065, 0.52, 0.68]
    assert demo["probability"] == pytest.approx(0.00019, abs=0.000005)


@claim("w2-25")
def test_sampling_can_take_a_word_that_greedy_decoding_never_would(demo):
    assert (demo["words"][0], demo["words"][-1]) == ("dogs", "</s>")
    assert "dogs" not in demo["greedy_words"]


@claim("w2-26")
def test_the_draw_lands_on_the_second_likeliest_word(demo):
    line = demo.figure("line-1")
    assert list(line.labels[:2]) == ["tea", "coffee"]
    assert demo["cumulative"] == pytest.approx([0.5, 0.8, 1])
    assert demo["words"] == ["coffee"]


@claim("w2-27")
def test_the_loop_unrolls_into_a_chain(demo):
    assert demo.edges("unrolled", "U") == [("h0", "h1"), ("h1", "h2")]
    assert demo.edges("folded", "U") == [("hidden h", "hidden h")]


@claim("w2-28")
def test_the_first_state_enters_the_second_inside_the_activation(demo):
    first, second = demo["h"]
    x = np.array(demo.nodes("unrolled")["x2"].values, dtype=float)
    assert np.all(first)
    assert second == pytest.approx(np.tanh(demo.typed("U") @ first + demo.typed("W") @ x))


@claim("w2-29")
def test_one_step_takes_a_token_and_a_state_to_a_distribution(demo):
    (h,), (scores,), (y,) = demo["h"], demo["scores"], demo["y"]
    nodes = demo.nodes("unrolled")
    before, x = (np.array(nodes[key].values, dtype=float) for key in ("h0", "x1"))
    assert before.all() and "cats" in nodes["x1"].title
    assert h == pytest.approx(np.tanh(demo.typed("U") @ before + demo.typed("W") @ x))
    assert scores == pytest.approx(demo.typed("V") @ h)
    assert y == pytest.approx(np.exp(scores) / np.exp(scores).sum())


@claim("w2-30")
def test_two_units_run_for_three_steps_with_the_same_weights(demo):
    assert np.shape(demo["h"]) == (3, 2)
    assert [len(demo.edges("unrolled", weights)) for weights in "WUV"] == [3, 3, 3]


@claim("w2-31")
def test_one_word_leads_to_two_states(demo):
    nodes = demo.nodes("histories")
    one, other = (np.array(n.values, dtype=float) for n in nodes.values() if n.title == "new state")
    assert nodes["x"].title == "chase"
    assert np.abs(one - other).max() > 0.3


@claim("w2-32")
def test_after_dogs_the_network_expects_bark_and_then_the_end(demo):
    nodes = demo.nodes("unrolled")
    assert "dogs" in nodes["x2"].title
    assert [likeliest(nodes["y2"]), likeliest(nodes["y3"])] == ["bark", "</s>"]


@claim("w2-33")
def test_scores_are_not_probabilities(demo):
    (scores,) = demo["scores"]
    assert len(scores) == 3
    assert min(scores) < 0
    assert abs(sum(scores) - 1) > 0.5


@claim("w2-34")
def test_the_output_is_as_long_as_the_vocabulary(demo):
    nodes = demo.nodes("unrolled")
    assert len(nodes["x1"].values) == 2
    assert list(nodes["y1"].labels) == ["cats", "chase", "mice"]
    assert sum(demo["y"][0]) == pytest.approx(1)


@claim("w2-35")
def test_the_loss_is_the_mean_cost_of_the_true_words(demo):
    (_, chase, _), (_, _, mice) = demo["y"]
    assert demo["losses"] == pytest.approx(-np.log([chase, mice]))
    assert demo["loss"] == pytest.approx(np.mean(demo["losses"]))


@claim("w2-36")
def test_the_truth_is_one_hot_whatever_the_model_prefers(demo):
    predicted, true = demo.bars("prediction")
    assert largest(predicted) == "tea"
    assert true["coffee"] == sum(true.values()) == 1


@claim("w2-37")
def test_teacher_forcing_feeds_the_true_word_after_a_wrong_guess(demo):
    assert demo.under("teacher-forcing")[0]["cats"] == "guesses mice"
    assert demo.lines("teacher-forcing") == ["cats chase", "cats mice"]


@claim("w2-38")
def test_weights_move_against_the_gradient_and_the_loss_falls(demo):
    moved = demo["updated_W"] - demo.typed("W")
    assert np.all(moved * demo["gradient_W"] < 0)
    assert falling(demo["loss_curve"])


@claim("w2-39")
def test_each_chosen_word_is_the_next_input(demo):
    *fed, last = demo["words"]
    read = [node.title.split()[1] for key, node in demo.nodes("unrolled").items() if key[0] == "x"]
    assert read == ["<s>", *fed]
    assert fed and last == "</s>"


@claim("w2-41")
def test_one_generator_completes_a_prompt_or_starts_from_a_state(demo):
    completing, encoded = demo
    assert all(completing.inputs[name] == encoded.inputs[name] for name in ("embeddings", *"WUV"))
    assert completing.lines("greedy") == ["<s> dogs bark </s>"]
    one, other = encoded.lines("contexts")
    assert one != other
