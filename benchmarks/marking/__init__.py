"""How well the marker marks, measured on simulated learners. docs/marking.md has the method."""

from typing import Any

from benchmarks.marking.trials import Tally, simulate
from engine.calculations import NAMES

PROBLEMS, QUICK_PROBLEMS = 500, 20
# Not the tests' seed, on which the marker was tuned.
SEED = 1
TABLES = {
    "right learners (%)": {
        "rejected": "rejected",
        "asked for more digits": "asked",
        "at 2 digits": "asked 2",
        "at 3": "asked 3",
        "at 4": "asked 4",
    },
    "named mistakes and slips (%)": {
        "diagnosed": "diagnosed",
        "as the only candidate": "alone",
        "marked correct": "missed",
        "carried after a slip": "carried",
    },
    "wrong answers earning credit (%)": {
        "random": "guessed",
        "random but exactly right": "lucky",
        "zeros": "zeros",
        "off by 2%": "off 2",
        "off by 5%": "off 5",
    },
    "mean time (ms)": {"drawing": "draw", "marking": "mark"},
}


def run(quick: bool) -> dict[str, Any]:
    problems = QUICK_PROBLEMS if quick else PROBLEMS
    tallies = {name: simulate(name, problems, SEED) for name in NAMES}
    return report(tallies) | {"problems": problems}


def report(tallies: dict[str, Tally]) -> dict[str, Any]:
    whole = Tally()
    for tally in tallies.values():
        whole.faults += tally.faults
        for measure, values in tally.seen.items():
            whole.seen[measure] += values
    rows = [
        {"table": table, "calculation": name}
        | {
            heading: None if (mean := tally.mean(measure)) is None else round(mean * scale, 2)
            for heading, measure in columns.items()
        }
        for table, columns in TABLES.items()
        for scale in [1000 if table.endswith("(ms)") else 100]
        for name, tally in (tallies | {"all": whole}).items()
    ]
    counts = {measure: len(values) for measure, values in whole.seen.items()}
    return {"rows": rows, "ratios": {}, "counts": counts, "faults": whole.faults}
