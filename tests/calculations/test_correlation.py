import numpy as np
import pytest

from tests.calculations.counting import (
    WOODCHUCK,
    as_table,
    chosen_cell,
    random_counts,
    refused,
    run,
)


def test_the_value_printed_in_the_coals_paper_is_reproduced():
    values = run("correlation", **WOODCHUCK, word="a", context="woodchuck").values()
    assert round(values["rooted"], 3) == 0.310


@pytest.mark.parametrize("seed", range(10))
def test_it_is_pearsons_r_between_two_indicators(seed):
    cells = random_counts(np.random.default_rng(seed), 3 + 2 * seed, 4)
    words, contexts = (index.ravel().repeat(cells.ravel()) for index in np.indices(cells.shape))
    expected = np.corrcoef(words == 1, contexts == 2)[0, 1]
    sheet = run("correlation", table=as_table(cells), word="w1", context="c2")
    assert sheet.values()["correlation"] == pytest.approx(expected, abs=1e-12)
    assert chosen_cell(sheet, "correlation-table") == pytest.approx(expected, abs=1e-12)
    assert sheet.values()["rooted"] == pytest.approx(max(expected, 0) ** 0.5, abs=1e-7)
    assert chosen_cell(sheet, "rooted-table") == pytest.approx(sheet.values()["rooted"])


def test_tiny_counts_do_not_underflow_in_the_table():
    sheet = run("correlation", table=",x,y\na,3e-200,1e-200\nb,1e-200,3e-200")
    assert chosen_cell(sheet, "correlation-table") == pytest.approx(0.5)


def test_a_word_or_context_that_never_varies_is_refused():
    assert refused("correlation", table=",x,y\na,1,2\nb,0,0", word="a") == "word"
    assert refused("correlation", table=",x,y,z\na,1,2,0\nb,3,1,0", context="z") == "context"
