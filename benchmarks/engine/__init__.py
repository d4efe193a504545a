"""Each model beside its peer, on real English text, with equal settings and threads.

A module of this package that has `run(quick) -> Report` is a benchmark.
"""

from importlib import import_module
from pkgutil import iter_modules

from benchmarks.engine.harness import Report


def run(quick: bool) -> Report:
    report = Report(ratios={}, rows=[])
    for found in iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        if hasattr(module, "run"):
            part = module.run(quick)
            report["ratios"].update(part["ratios"])
            report["rows"].extend(part["rows"])
    return report
