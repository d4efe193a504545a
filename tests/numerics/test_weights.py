import math

import numpy as np
import pytest
from nltk.metrics import BigramAssocMeasures
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from engine.numerics import weights

pytestmark = pytest.mark.filterwarnings("error")

# Jurafsky and Martin, Speech and Language Processing, third edition draft.
FRUIT_AND_DATA = np.array(
    [[2, 8, 9, 442, 25], [0, 0, 1, 60, 19], [1670, 1683, 85, 5, 4], [3325, 3982, 378, 5, 13]]
)
COUNTS = np.random.default_rng(0).poisson(0.8, (12, 9))
COUNTS[3] = COUNTS[:, 4] = 0
ROWS, COLUMNS, TOTAL = COUNTS.sum(axis=1, keepdims=True), COUNTS.sum(axis=0), COUNTS.sum()


def test_ppmi_matches_the_textbooks_table():
    expected = [[0, 0, 0, 4.38, 3.3], [0, 0, 0, 4.1, 5.51], [0.18, 0.01, 0, 0, 0]]
    assert weights.ppmi(csr_array(FRUIT_AND_DATA)).toarray().round(2).tolist()[:3] == expected


def test_pmi_equals_nltks_and_is_minus_infinity_for_no_count():
    ours = weights.pmi(COUNTS, ROWS, COLUMNS, TOTAL)
    for (i, j), count in np.ndenumerate(COUNTS):
        marginals = ROWS[i, 0], COLUMNS[j]
        theirs = BigramAssocMeasures.pmi(count, marginals, TOTAL) if count else -math.inf
        assert ours[i, j] == pytest.approx(theirs)


@pytest.mark.parametrize("alpha", [1, 0.75])
def test_sparse_ppmi_is_the_formula_in_every_block(alpha):
    counts = np.random.default_rng(1).poisson(1, (300, 400))
    counts[[0, 150, 299]] = 0
    p_context = counts.sum(axis=0) ** alpha / (counts.sum(axis=0) ** alpha).sum()
    ratios = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) / p_context
    found = weights.ppmi(csr_array(counts), alpha, math.e).toarray()
    np.testing.assert_allclose(found, np.log(np.maximum(ratios, 1)), atol=1e-12)


def test_correlation_is_pearsons_between_being_the_word_and_being_the_context():
    words, contexts = np.indices(COUNTS.shape).reshape(2, -1).repeat(COUNTS.ravel(), axis=1)
    ours = weights.correlation(COUNTS, ROWS, COLUMNS, TOTAL)
    for i, j in [(0, 0), (5, 2), (11, 8)]:
        assert ours[i, j] == pytest.approx(np.corrcoef(words == i, contexts == j)[0, 1])
    assert not ours[3].any()


@pytest.mark.parametrize("tf", ["raw", "1+log"])
def test_smooth_tfidf_equals_scikit_learns_less_its_added_one(tf):
    theirs = TfidfTransformer(norm=None, sublinear_tf=tf == "1+log").fit(COUNTS.T)
    theirs.idf_ = theirs.idf_ - 1
    ours = weights.tfidf(csr_array(COUNTS), tf, "smooth", math.e)
    np.testing.assert_allclose(ours.toarray(), theirs.transform(COUNTS.T).toarray().T)


@pytest.mark.parametrize("tf", ["log1p", "raw", "relative", "max", "1+log"])
@pytest.mark.parametrize("idf", ["plain", "smooth", "none"])
def test_a_sparse_matrix_is_weighted_as_its_cells_are_and_left_unchanged(tf, idf):
    matrix = csr_array(COUNTS.astype(float))
    cells = weights.term_frequency(COUNTS, tf, 10, COLUMNS, COUNTS.max(axis=0))
    rarity = weights.inverse_document_frequency((COUNTS > 0).sum(axis=1), 9, idf, 10)
    np.testing.assert_allclose(weights.tfidf(matrix, tf, idf).toarray(), cells * rarity[:, None])
    assert np.array_equal(matrix.toarray(), COUNTS)


def test_part_of_a_table_takes_the_whole_collections_figures():
    wit = weights.tfidf(csr_array([[20, 15, 2, 3]]), documents=37, df=[34])
    assert wit.toarray().round(3).tolist() == [[0.049, 0.044, 0.018, 0.022]]


@pytest.mark.parametrize("shape", [(0, 0), (2, 3)])
def test_a_matrix_of_no_counts_has_no_weights(shape):
    assert (
        weights.tfidf(csr_array(shape), "max").nnz == weights.ppmi(csr_array(shape), 0.75).nnz == 0
    )
