import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.numerics.svd import decompose, truncated


def topical(rows, columns, topics=6):
    rng = np.random.default_rng(0)
    mixed = rng.random((rows, topics)) ** 6 * np.arange(1, topics + 1)
    return rng.poisson(mixed @ rng.random((topics, columns)) ** 6)


def test_the_factors_multiply_back_and_their_signs_do_not_depend_on_the_datas():
    matrix = np.random.default_rng(0).normal(size=(7, 4))
    u, s, vt = decompose(matrix)
    np.testing.assert_allclose(u * s @ vt, matrix)
    np.testing.assert_allclose(decompose(-matrix)[0], u)
    assert (u.max(axis=0) > -u.min(axis=0)).all()


def test_of_equally_large_entries_the_first_is_positive():
    assert np.sign(decompose([[2, 1], [1, 2]])[0]).tolist() == [[1, 1], [1, -1]]


@pytest.mark.parametrize("shape", [(700, 400), (400, 700), (30, 20)])
def test_the_truncated_factors_are_the_exact_ones_signs_included(shape):
    matrix = topical(*shape)
    u, s, vt = decompose(matrix)
    found = truncated(csr_array(matrix), 4, seed=3)
    for ours, exact in zip(found, (u[:, :4], s[:4], vt[:4]), strict=True):
        np.testing.assert_allclose(ours, exact, rtol=1e-4, atol=1e-3)
    assert np.array_equal(truncated(csr_array(matrix), 4, seed=3)[0], found[0])


def test_small_singular_values_survive_beside_a_huge_one():
    values = np.append([1e4], 10 * 0.7 ** np.arange(599))
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(600, 600)))[0]
    u, s, _ = truncated(csr_array(rotation * values @ rotation.T), 8)
    np.testing.assert_allclose(s, values[:8], rtol=1e-2)
    np.testing.assert_allclose(u.T @ u, np.eye(8), atol=1e-3)


@pytest.mark.parametrize("rank", [0, 2])
def test_asking_for_more_than_the_rank_gives_zeros_not_noise(rank):
    rng = np.random.default_rng(0)
    matrix = rng.integers(0, 3, (600, rank)) @ rng.integers(0, 3, (rank, 500))
    u, s, vt = truncated(csr_array(matrix), 10)
    np.testing.assert_allclose(u * s @ vt, matrix, atol=1e-2)
    assert s[rank:] == pytest.approx(0, abs=1e-2)


def test_k_beyond_the_matrix_gives_every_direction():
    assert len(truncated(csr_array(topical(5, 3)), 50)[1]) == 3
