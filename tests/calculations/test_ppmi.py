import numpy as np
import pytest
from nltk.metrics import BigramAssocMeasures

from tests.calculations.counting import (
    as_table,
    chosen_cell,
    figure,
    pairs,
    random_counts,
    random_text,
    refused,
    run,
)


def test_the_value_printed_by_jurafsky_and_martin_is_reproduced():
    values = run("ppmi", example="fruit", word="information", context="data").values()
    assert round(values["ppmi"], 4) == 0.0944


@pytest.mark.parametrize("seed", range(8))
def test_a_text_gives_the_pmi_of_nltk(seed):
    text = random_text(np.random.default_rng(seed), 30, 4 + 5 * seed)
    counted = pairs(text)
    (w, c), pair = counted.most_common()[3]
    margins = [sum(n for key, n in counted.items() if key[i] == x) for i, x in enumerate((w, c))]
    expected = pytest.approx(BigramAssocMeasures.pmi(pair, margins, counted.total()))
    assert run("ppmi", text=text, word=w, context=c).values()["pmi"] == expected
    four = {"word_count": margins[0], "context_count": margins[1], "total": counted.total()}
    assert run("ppmi", pair_count=pair, **four).values()["pmi"] == expected


@pytest.mark.parametrize("size", [4, 20])
@pytest.mark.parametrize(("add_k", "alpha"), [(0, 1), (2, 1), (0, 0.75), (0.5, 0.75)])
def test_the_working_equals_numpy_and_the_table_and_the_excerpt_adds_up(size, add_k, alpha):
    cells = random_counts(np.random.default_rng(size), size, size + 1)
    joint = (cells + add_k) / (cells + add_k).sum()
    contexts = joint.sum(axis=0) ** alpha / (joint.sum(axis=0) ** alpha).sum()
    expected = np.maximum(
        np.log2(np.maximum(joint / np.outer(joint.sum(axis=1), contexts), 1e-9)), 0
    )
    for r, c in np.ndindex(2, 3):
        typed = {"add_k": add_k, "alpha": alpha, "word": f"w{r}", "context": f"c{c}"}
        sheet = run("ppmi", table=as_table(cells), **typed)
        assert sheet.values()["ppmi"] == pytest.approx(expected[r, c])
        assert chosen_cell(sheet, "ppmi-table") == pytest.approx(expected[r, c])
        shown = np.array(figure(sheet, "counts").values)
        assert (shown[:-1].sum(axis=0) == shown[-1]).all()
        assert (shown[:, :-1].sum(axis=1) == shown[:, -1]).all()
        assert shown[-1, -1] == (cells + add_k).sum()


def test_a_pair_that_is_never_seen_has_an_infinite_pmi_and_no_ppmi():
    values = run("ppmi", table=",x,y\na,0,2\nb,3,1", word="a", context="x").values()
    assert (values["pmi"], values["ppmi"]) == ("-inf", 0)


def test_refusals_name_their_field():
    assert refused("ppmi", table=",x,y\na,1,-2\nb,3,1") == "table"
    assert refused("ppmi", table=",x,y,total\na,1,2,9\nb,3,1,9", add_k=1) == "add_k"
    assert refused("ppmi", pair_count=5, word_count=4, context_count=9, total=99) == "pair_count"
