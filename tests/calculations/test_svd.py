import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity

from tests.calculations.counting import (
    as_table,
    figure,
    follow,
    random_counts,
    random_text,
    refused,
    run,
)


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_scikit_learn(seed):
    cells = random_counts(np.random.default_rng(seed), 6 + 3 * seed, 7) - seed % 2
    lsa = TruncatedSVD(3, algorithm="arpack", random_state=0)
    short = lsa.fit_transform(cells.astype(float))
    for vectors, expected in (("us", short), ("u", short / lsa.singular_values_)):
        sheet = run("svd", table=as_table(cells), k=3, vectors=vectors, word="w1", other="w4")
        values = sheet.values()
        assert values["singular_values"][:3] == pytest.approx(lsa.singular_values_)
        assert values["cosine"] == pytest.approx(cosine_similarity(expected)[1, 4])
        assert values["cosine_before"] == pytest.approx(cosine_similarity(cells)[1, 4])
        assert follow(sheet, "cosine").values()["cosine"] == pytest.approx(values["cosine"])


def test_the_factors_shown_multiply_back_to_the_matrix():
    cells = random_counts(np.random.default_rng(0))
    sheet = run("svd", table=as_table(cells), k=4, vectors="us")
    u, s, vt, rebuilt = (np.array(figure(sheet, key).values) for key in ("u", "s", "vt", "rebuilt"))
    assert u @ s @ vt == pytest.approx(cells)
    assert rebuilt == pytest.approx(cells)
    assert sheet.values()["cosine"] == pytest.approx(sheet.values()["cosine_before"])


@pytest.mark.parametrize("share", ["sigma", "squared"])
@pytest.mark.parametrize("variance", [0, 0.3, 0.77, 0.99, 1])
def test_k_is_the_least_that_captures_the_variance(share, variance):
    values = np.arange(1, 41)
    running = np.cumsum(values[::-1] ** (1 + (share == "squared")))
    found = run("svd", singular_values=values.tolist(), variance=variance, share=share).values()
    k = np.searchsorted(running / running[-1], variance) + 1
    assert (found["k"], found["variance_captured"]) == (
        k,
        pytest.approx(running[k - 1] / running[-1]),
    )


@pytest.mark.parametrize("n", range(1, 9))
def test_a_share_that_equals_the_target_is_enough(n):
    table = as_table(np.array([[2 * n, 2 * n], [n, -n]]))
    assert run("svd", table=table, variance=0.8, share="squared").values()["k"] == 1


@pytest.mark.parametrize(
    ("name", "key", "typed"),
    [
        ("ppmi", "ppmi-table", {"example": "drinks", "alpha": 0.75, "add_k": 0.5, "base": "e"}),
        ("ppmi", "ppmi-table", {"example": "fruit"}),
        ("ppmi", "ppmi-table", {"table": ",x,y,total\na,9,1,20\nb,1,8,30\ntotal,15,25,200"}),
        ("tfidf", "weight-table", {"example": "plays"}),
        ("tfidf", "weight-table", {"example": "pets", "tf": "max", "idf": "smooth"}),
        ("correlation", "rooted-table", {"example": "pets"}),
    ],
)
def test_the_weights_sent_onward_are_the_ones_factorised(name, key, typed):
    sheet = run(name, **typed)
    weights = np.array(figure(sheet, key).values)
    assert np.array(figure(follow(sheet, "svd"), "matrix").values) == pytest.approx(weights)


def test_a_large_text_is_cut_down_and_says_so():
    text = random_text(np.random.default_rng(0), 900, 500) + "\nw1 w2 rare"
    sheet = run("svd", text=text, matrix="window", word="rare")
    assert len(sheet.values()["singular_values"]) == 300
    assert any("the limit is 150,000 cells" in rule for rule in sheet.conventions)


def test_one_more_document_changes_the_shape_and_the_cost():
    sheet = run("svd", text="a b\nb c", extra="c d e")
    assert [[row[0], row[1], row[3]] for row in figure(sheet, "growth").values] == [
        [3, 2, 12],
        [5, 3, 45],
    ]


def test_refusals_name_their_field():
    assert refused("svd", singular_values="3 -1") == "singular_values"
    assert refused("svd", singular_values="3 1", k=3) == "k"
    assert refused("svd", singular_values="3 1", k=1, variance=0.5) == "variance"
    assert refused("svd", table=",x,y\na,0,0\nb,0,0") == "table"
    assert refused("svd", table=",x,y\na,2,0\nb,0,1", k=1, word="b") == "word"
    assert refused("svd", text="a b\na b", weights="tfidf") == "weights"
