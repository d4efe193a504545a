"""Many learners at once, a thread each, and the record of what they met."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from benchmarks.web.harness import Row

T = TypeVar("T")


def all_at_once(act: Callable[[T], None], crowd: Sequence[T]) -> None:
    with ThreadPoolExecutor(len(crowd)) as threads:
        list(threads.map(act, crowd))


@dataclass
class Record:
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)

    @property
    def errors(self) -> Row:
        causes = ", ".join(f"{n} × {why}" for why, n in Counter(self.failures).most_common(3))
        return {"errors": len(self.failures)} | ({"causes": causes} if causes else {})

    def rows(self, table: str) -> list[Row]:
        every = [each for times in self.seconds.values() for each in times]
        return [
            *({"table": table, "action": name} | spread(t) for name, t in self.seconds.items()),
            {"table": table, "action": "all"} | spread(every) | self.errors,
        ]


def spread(seconds: Iterable[float]) -> Row:
    ordered = sorted(seconds)
    shares = {"median_ms": 0.5, "p95_ms": 0.95, "p99_ms": 0.99, "most_ms": 1} if ordered else {}
    return {"count": len(ordered)} | {
        name: round(1000 * ordered[math.ceil(share * len(ordered)) - 1], 1)
        for name, share in shares.items()
    }
