"""A small seeded run of the simulation in benchmarks/marking."""

from functools import cache

import pytest

from benchmarks.marking import report
from benchmarks.marking.trials import simulate
from engine.calculations import NAMES


@cache
def tally(name):
    return simulate(name, problems=8)


@pytest.mark.parametrize("name", NAMES)
def test_no_right_learner_is_rejected_and_zeros_earn_nothing(name):
    assert tally(name).mean("rejected") == 0, tally(name).faults
    assert tally(name).mean("zeros") == 0


def test_mistakes_are_named_slips_are_carried_and_guesses_fail():
    overall = {}
    for row in report({name: tally(name) for name in NAMES})["rows"]:
        if row["calculation"] == "all":
            overall |= row
    assert overall["diagnosed"] >= 95
    assert overall["carried after a slip"] >= 99
    assert overall["asked for more digits"] < 5
    assert overall["random"] < 1
    assert overall["off by 5%"] < 3
