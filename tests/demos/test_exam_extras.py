"""What the notices of the exam extras say is true of their demos' numbers."""

import numpy as np
import pytest

from tests.demos.shipped import claim


@claim("ex-01")
def test_the_cosine_is_the_one_on_the_card(demo):
    assert [demo["dot"], demo["length_a"], demo["length_b"]] == [14, 3, 5]
    assert demo["cosine"] == pytest.approx(14 / 15)


@claim("ex-02")
def test_stretching_changes_the_dot_product_and_not_the_cosine(demo):
    dots, cosines = demo.matrix("scaling").T
    assert dots / dots[0] == pytest.approx([1, 2, 10])
    assert cosines == pytest.approx(demo["cosine"])


@claim("ex-03")
def test_one_unseen_bigram_of_known_words_makes_the_sentence_impossible(demo):
    assert {"dogs", "sleep"} <= set(demo.inputs["text"].split())
    assert [factor > 0 for factor in demo["factors"]] == [True, False, True]
    assert demo["probability"] == 0


@claim("ex-04")
def test_the_pair_gains_one_and_its_row_one_for_each_word(demo):
    row = demo.table("counts")["dogs"]
    total = row.pop("total")
    assert row["sleep"] == 0
    assert demo["probability"] == pytest.approx(1 / (total + len(row)))


@claim("ex-05")
def test_lower_orders_rescue_an_unseen_trigram(demo):
    assert [estimate > 0 for estimate in demo["estimates"]] == [False, True, True]
    assert demo["probability"] == pytest.approx(demo.typed("lambdas")[0] @ demo["estimates"])


@claim("ex-06")
def test_a_new_word_gets_the_probability_of_the_rare_ones(demo):
    words, row = demo.inputs["text"].split(), demo.table("counts")["chase"]
    assert demo.inputs["word"] == "zebras" and "zebras" not in words
    assert all((word in row) == (words.count(word) > 1) for word in words)
    assert 0 < demo["probability"] == pytest.approx(row["<unk>"] / row["total"])


@claim("ex-07")
def test_the_product_underflows_a_32_bit_float_and_its_logarithm_does_not(demo):
    assert demo["factors"] == [1e-6] * 8
    assert np.float32(demo["probability"]) == 0 < demo["probability"]
    assert demo["log_probability"] == pytest.approx(-48)


@claim("ex-08")
def test_the_higher_probability_has_the_lower_perplexity(demo):
    better, worse = demo
    assert len(better["factors"]) == len(worse["factors"]) == 3
    assert better["probability"] > worse["probability"]
    assert better["perplexity"] < worse["perplexity"]


@claim("ex-09")
def test_three_predicted_tokens_make_it_a_cube_root(demo):
    assert demo["factors"] == [1 / 2, 1 / 4, 1 / 8]
    assert demo["perplexity"] == pytest.approx(4)


@claim("ex-10")
def test_perplexity_is_e_to_the_mean_loss(demo):
    assert demo["perplexity"] == pytest.approx(np.exp(np.mean(demo["losses"])))
