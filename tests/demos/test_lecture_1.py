"""What the notices of lecture 1 say is true of their demos' numbers."""

import numpy as np
import pytest

from tests.demos.shipped import claim, cosine, falling, largest


@claim("l1-01")
def test_a_cell_counts_every_occurrence_in_its_document(demo):
    documents = [line.split() for line in demo.inputs["text"].splitlines()]
    rows = {word: list(row) for word, row in demo.rows("counts").items()}
    assert rows == {w: [each.count(w) for each in documents] for line in documents for w in line}
    assert rows["the"] == [2, 2, 1]


@claim("l1-02")
def test_only_windows_that_hold_the_context_add_to_the_cell(demo):
    assert demo.under("occurrences") == [{"tea": "+1"}, {"tea": "+1"}, {}]
    assert demo.lines("occurrences")[-1].endswith("tea")
    assert demo.table("counts")["drink"]["tea"] == 2


@claim("l1-03")
def test_documents_find_the_topic_and_windows_the_part_of_speech(demo):
    def twins(rows):
        return {word for word, row in rows.items() if list(row) == list(rows["doctor"])}

    documents, window = (twins(panel.rows("counts")) for panel in demo)
    assert documents == {"doctor", "heal"}
    assert window == {"doctor", "pilot"}


@claim("l1-04")
def test_words_with_no_document_in_common_end_up_close(demo):
    counts, kept = demo.rows("matrix"), demo.rows("vectors")
    assert counts["ship"] @ counts["boat"] == 0
    assert cosine(kept["ship"], kept["boat"]) > 0.95
    assert max(cosine(kept[a], kept[b]) for a in ("ship", "boat") for b in ("train", "rail")) < 0.1


@claim("l1-05")
def test_the_factors_are_labelled_by_words_and_contexts_and_rebuild_the_matrix(demo):
    u, s, vt = map(demo.matrix, ("u", "s", "vt"))
    assert list(demo.figure("u").rows) == list(demo.figure("matrix").rows)
    assert list(demo.figure("vt").columns) == list(demo.figure("matrix").columns)
    assert falling(np.diag(s)) and np.count_nonzero(s) == len(s)
    assert u @ s @ vt == pytest.approx(demo.matrix("matrix"), abs=1e-6)


@claim("l1-06")
def test_the_vectors_are_the_first_two_columns_of_u(demo):
    assert demo.matrix("u").shape[1] > 2
    assert demo.matrix("vectors") == pytest.approx(demo.matrix("u")[:, :2])


@claim("l1-07")
def test_two_singular_values_reach_the_target_and_one_does_not(demo):
    assert demo["shares"][:2] == pytest.approx([0.6, 0.8])
    assert demo["k"] == 2


@claim("l1-08")
def test_a_new_document_adds_a_column_and_rows_for_its_new_words(demo):
    before, after = demo.table("growth").values()
    new = set(demo.inputs["extra"].split()) - set(demo.inputs["text"].split())
    assert after["columns"] == before["columns"] + 1
    assert after["rows"] - before["rows"] == len(new) > 0


@claim("l1-09")
def test_most_pairs_are_never_neighbours(demo):
    assert demo["zero_share"] == pytest.approx(np.mean(demo.matrix("counts")[:-1, :-1] == 0))
    assert demo["zero_share"] > 0.6


@claim("l1-10")
def test_twice_the_columns_take_four_times_the_work(demo):
    narrow, wide = demo
    assert (narrow.matrix("matrix").shape, wide.matrix("matrix").shape) == ((6, 2), (6, 4))
    assert wide["cost"] == 4 * narrow["cost"]


@claim("l1-11")
def test_the_commonest_word_takes_even_more_of_the_first_dimension(demo):
    counts, dimension = demo.bars("frequencies")
    assert largest(counts) == "the"
    assert dimension["the"] > 1.5 * counts["the"]


@claim("l1-12")
def test_without_function_words_unrelated_words_share_nothing(demo):
    def shared(table):
        return {context for context in table if table["king"][context] * table["price"][context]}

    assert [shared(panel.table("matrix")) for panel in demo] == [{"the", "of"}, set()]


@claim("l1-13")
def test_a_ramp_falls_by_one_and_stops_after_four_words(demo):
    assert len(demo.lines("window")[0].split()) == 6
    assert demo.under("window") == [{"often": "+4", "catch": "+3", "small": "+2", "fish": "+1"}]


@claim("l1-14")
def test_correlation_finds_each_words_own_context_and_drops_negatives(demo):
    own = {"tea": "cup", "train": "ticket", "dog": "bark"}
    for word, context in own.items():
        counts = demo.table("counts")[word]
        assert counts["the"] > counts["total"] / 2
        assert largest(demo.table("correlation-table")[word]) == context
    correlations = demo.matrix("correlation-table")
    assert correlations.min() < 0
    assert demo.matrix("rooted-table") == pytest.approx(np.sqrt(np.maximum(correlations, 0)))


@claim("l1-15")
def test_the_update_improves_the_prediction(demo):
    (word,), (context,) = demo.typed("word_vector"), demo.typed("context_vector")
    after = demo["prediction"] + (demo["updated"] - word) @ context
    assert abs(after - demo["target"]) < abs(demo["prediction"] - demo["target"])


@claim("l1-16")
def test_the_first_word_has_a_factor_of_its_own(demo):
    titles = [step.title for step in demo.sheet.steps[:3]]
    assert titles == ["“cats” on its own", "“chase” after “cats”", "“mice” after “chase”"]
    assert demo["probability"] == pytest.approx(1 / 5 * 1 / 2 * 1 / 3)


@claim("l1-17")
def test_a_word_is_a_column_of_one_matrix_and_a_row_of_the_other(demo):
    assert demo.matrix("input-matrix").shape == (2, 4)
    assert demo.matrix("output-matrix").shape == (4, 2)
    assert list(demo.figure("input-matrix").columns) == list(demo.figure("output-matrix").rows)


@claim("l1-18")
def test_one_hot_context_words_go_in_and_the_centre_is_the_truth(demo):
    nodes = demo.nodes("network").values()
    one_hot = [node.title for node in nodes if sorted(node.values) == [0, 0, 0, 1]]
    assert one_hot == ["one-hot we", "one-hot bread", "truth bake"]


@claim("l1-19")
def test_a_one_hot_vector_picks_a_column(demo):
    assert demo["embedded"][1] == [row["bread"] for row in demo.table("input-matrix").values()]


@claim("l1-20")
def test_the_context_vectors_are_added_and_halved(demo):
    rows = demo.table("input-matrix").values()
    assert demo["average"] == pytest.approx([(row["bread"] + row["we"]) / 2 for row in rows])


@claim("l1-21")
def test_each_score_is_a_row_times_the_context(demo):
    assert demo["scores"] == pytest.approx(demo.matrix("output-matrix") @ demo["average"])


@claim("l1-22")
def test_softmax_makes_any_scores_a_distribution_in_the_same_order(demo):
    scores = np.log(demo["exponentials"])
    assert scores == pytest.approx([2, 0.5, -1])
    assert falling([*demo["probabilities"], 0])
    assert sum(demo["probabilities"]) == pytest.approx(1)


@claim("l1-23")
def test_only_the_true_word_enters_the_cross_entropy(demo):
    predicted, true = demo.bars("prediction")
    assert true == {"bake": 1, "bread": 0, "today": 0}
    assert demo["loss"] == pytest.approx(-np.log(predicted["bake"]))


@claim("l1-24")
def test_the_cbow_loss_is_a_log_sum_less_the_true_score(demo):
    _, bake, _, _ = scores = demo["scores"]
    assert demo["loss_from_scores"] == pytest.approx(np.log(np.exp(scores).sum()) - bake)


@claim("l1-25")
def test_only_the_context_words_input_vectors_change(demo):
    changed = [word for word, change in demo.rows("input-changes").items() if change.any()]
    assert changed == ["we", "bread"]
    assert demo.matrix("output-changes").all()


@claim("l1-26")
def test_the_centre_words_column_goes_straight_into_the_scores(demo):
    column = [row["bake"] for row in demo.table("input-matrix").values()]
    assert demo["scores"] == pytest.approx(demo.matrix("output-matrix") @ column)


@claim("l1-27")
def test_one_prediction_is_compared_with_both_context_words(demo):
    nodes = demo.nodes("network")
    compared = [(nodes[a].title, nodes[b].title) for a, b in demo.edges("network", "loss")]
    assert compared == [("prediction ŷ", "truth we"), ("prediction ŷ", "truth bread")]


@claim("l1-28")
def test_the_contexts_probability_is_a_plain_product(demo):
    we, _, bread, _ = demo["probabilities"]
    assert demo["joint"] == pytest.approx(we * bread)


@claim("l1-29")
def test_two_context_words_double_the_log_sum(demo):
    we, _, bread, _ = scores = demo["scores"]
    assert demo["loss_from_scores"] == pytest.approx(2 * np.log(np.exp(scores).sum()) - we - bread)


@claim("l1-30")
def test_softmax_needs_every_word_and_negative_sampling_three(demo):
    full, sampled = demo
    assert len(full["exponentials"]) == 8
    assert full["total"] == pytest.approx(sum(full["exponentials"]))
    assert len(sampled["scores"]) == 3


@claim("l1-31")
def test_a_step_makes_the_real_pair_seem_more_real_and_the_noise_less(demo):
    before, after = demo.bars("beliefs")
    moved = {pair: np.sign(after[pair] - before[pair]) for pair in before}
    assert moved == {"context": 1, "noise 1": -1, "noise 2": -1}


@claim("l1-32")
def test_the_objective_is_a_logarithm_for_each_pair_and_minus_the_loss(demo):
    real, *noise = demo["sigmoids"]
    assert demo["objective"] == pytest.approx(np.log(real) + sum(np.log(1 - p) for p in noise))
    assert demo["objective"] == -demo["loss"] < 0


@claim("l1-33")
def test_the_power_moves_probability_from_the_commonest_word_to_the_others(demo):
    assert demo["probabilities"] == pytest.approx([0.75, 0.22, 0.03], abs=0.005)
    assert list(np.sign(np.subtract(demo["probabilities"], demo["unigram"]))) == [-1, 1, 1]
