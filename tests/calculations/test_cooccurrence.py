import numpy as np
import pytest

from tests.calculations.counting import (
    WOODCHUCK,
    chosen_cell,
    figure,
    follow,
    pairs,
    random_text,
    refused,
    run,
)


def test_the_count_printed_in_the_coals_paper_is_reproduced():
    assert run("cooccurrence", **WOODCHUCK, word="a", context="woodchuck").values()["count"] == 18


@pytest.mark.parametrize("weighting", ["flat", "ramp", "harmonic"])
@pytest.mark.parametrize("side", ["both", "left", "right", "sentence"])
@pytest.mark.parametrize("lines", [4, 40])
def test_the_working_and_the_table_equal_plain_counting(side, weighting, lines):
    text = random_text(np.random.default_rng(lines), lines, 3)
    window = {"window": 3, "side": side, "weighting": weighting}
    for context in ("w0", "w1"):
        sheet = run("cooccurrence", text=text, word="w0", context=context, **window)
        expected = pytest.approx(pairs(text, **window)["w0", context])
        assert sheet.values()["count"] == expected
        assert chosen_cell(sheet, "counts") == expected


def test_stepping_visits_every_word_and_comes_round():
    typed, seen = {"text": "a b a\nc a"}, []
    for _ in range(6):
        sheet = run("cooccurrence", **typed)
        lines = figure(sheet, "window").lines
        seen += [t.pick["position"] for _, line in lines for t in line if t.role == "chosen"]
        typed |= figure(sheet, "slide").lines[0][1][1].pick
    assert "".join(seen) == "123451"


def test_ignored_words_go_before_the_windows_are_taken():
    typed = {"text": "cats chase the mice", "window": 1, "word": "chase", "context": "mice"}
    assert run("cooccurrence", **typed).values()["count"] == 0
    assert run("cooccurrence", **typed, ignore="The").values()["count"] == 1


def test_the_counts_go_onward_with_their_window():
    sheet = run("cooccurrence", **WOODCHUCK, word="a", context="woodchuck")
    for name in ("ppmi", "correlation"):
        assert chosen_cell(follow(sheet, name), "counts") == 18
    assert follow(sheet, "svd").values()["zero_share"] == sheet.values()["zero_share"]


def test_a_single_word_has_a_count_of_zero():
    assert run("cooccurrence", text="alone").values()["count"] == 0


def test_refusals_name_their_field():
    assert refused("cooccurrence", text="?!") == "text"
    assert refused("cooccurrence", text="a b", context="z") == "context"
    assert refused("cooccurrence", text="a b", position=3) == "position"
