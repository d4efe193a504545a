"""What the notices of week 2 say about word vectors is true of their demos' numbers."""

import numpy as np
import pytest

from tests.demos.shipped import claim, cosine, largest


@claim("w2-01")
def test_two_numbers_put_like_words_together(demo):
    rows = demo.rows("vectors")
    assert demo.matrix("vectors").shape == (4, 2)
    for word, partner in [("tea", "coffee"), ("car", "bus")]:
        nearness = {w: -np.linalg.norm(rows[word] - v) for w, v in rows.items() if w != word}
        assert largest(nearness) == partner


@claim("w2-02")
def test_words_that_never_meet_have_like_rows(demo):
    rows = demo.rows("matrix")
    assert demo.table("matrix")["tea"]["coffee"] == 0
    assert demo["cosine_before"] == pytest.approx(cosine(rows["tea"], rows["coffee"]))
    assert demo["cosine_before"] > 0.8
    assert rows["cars"] @ (rows["tea"] + rows["coffee"]) == 0


@claim("w2-03")
def test_most_weights_are_zero_in_both_schemes(demo):
    tfidf, ppmi = demo
    assert 0.5 < np.mean(tfidf.matrix("weight-table") == 0) < 1
    assert 0.5 < np.mean(ppmi.matrix("ppmi-table") == 0) < 1


@claim("w2-04")
def test_the_weight_is_a_product_and_a_word_found_everywhere_has_none(demo):
    assert demo["weight"] == pytest.approx(demo["tf"] * demo["idf"])
    assert demo["weight"] != pytest.approx(demo["tf"] + demo["idf"])
    assert demo.table("weight-table") == {
        "otter": {"report": pytest.approx(6)},
        "the": {"report": 0},
    }
    assert f"the {demo.inputs['documents']}" in demo.inputs["df"].splitlines()


@claim("w2-05")
def test_a_pair_commoner_than_chance_has_positive_pmi(demo):
    ratio = demo["p_joint"] / (demo["p_word"] * demo["p_context"])
    assert ratio > 1
    assert demo["pmi"] == pytest.approx(np.log2(ratio))


@claim("w2-06")
def test_only_the_negative_cells_change(demo):
    pmi = demo.matrix("pmi-table")
    assert pmi.min() < 0 < pmi.max()
    assert demo.matrix("ppmi-table") == pytest.approx(np.maximum(pmi, 0))


@claim("w2-07")
def test_cherry_and_pie_get_the_answer_on_the_card(demo):
    shares = [demo["p_joint"], demo["p_word"], demo["p_context"]]
    assert shares == pytest.approx(np.array([442, 486, 512]) / 11716)
    assert demo["ppmi"] == demo["pmi"] == pytest.approx(4.38, abs=0.005)


@claim("w2-09")
def test_one_window_gives_four_pairs_or_one_example(demo):
    context = ["we", "bake", "bread", "daily"]
    assert demo.lines("skipgram-examples") == [f"fresh → {word}" for word in context]
    assert demo.lines("cbow-examples") == [f"{' '.join(context)} → fresh"]


@claim("w2-10")
def test_ratios_find_what_the_largest_probabilities_miss(demo):
    violin, trumpet, ratio = demo.table("ratios").values()
    assert largest(violin) == largest(trumpet) == "play"
    assert ratio["bow"] > 10 and ratio["brass"] < 0.1
    assert ratio["play"] == pytest.approx(1, abs=0.1)


@claim("w2-11")
def test_a_ratio_near_one_means_both_or_neither(demo):
    ice, steam, ratio = demo.table("ratios").values()
    assert largest(ice) == largest(steam) == "water"
    assert min(ice, key=ice.get) == min(steam, key=steam.get) == "fashion"
    assert [ratio["water"], ratio["fashion"]] == pytest.approx([1, 1], abs=0.4)
    assert ratio["solid"] > 5 and ratio["gas"] < 0.2


@claim("w2-12")
def test_an_asymmetric_window_counts_one_side(demo):
    both, left = (list(panel.under("window")[0]) for panel in demo)
    assert both == ["we", "bake", "bread", "daily"]
    assert left == ["we", "bake"]


@claim("w2-13")
def test_an_unseen_word_is_the_sum_of_its_known_pieces(demo):
    known = demo.rows("ngram-vectors")
    assert "<eats>" not in known
    assert demo["shared"] == ["<ea", "eat"]
    assert demo["vector"] == pytest.approx(
        sum(known[piece] for piece in demo["ngrams"] if piece in known)
    )


@claim("w2-14")
def test_a_column_is_a_document_or_a_context_word(demo):
    documents, terms = (panel.figure("counts") for panel in demo)
    assert list(documents.columns) == ["d1", "d2", "d3"]
    assert list(terms.columns) == list(terms.rows) == [*documents.rows, "total"]


@claim("w2-15")
def test_sparse_rows_are_long_and_empty_and_dense_ones_short_and_full(demo):
    sparse, dense = demo.table("sizes").values()
    assert sparse["length"] == sparse["words"] > 2 * dense["length"]
    assert sparse["share of zeros"] > 0.5
    assert dense["share of zeros"] == 0


@claim("w2-16")
def test_a_dense_input_needs_under_a_hundredth_of_the_weights(demo):
    sparse, dense = (panel["input_weights"] for panel in demo)
    assert sparse / 50_000 == dense / 300
    assert dense < sparse / 100
