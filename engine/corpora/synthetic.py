"""The labs' corpora: a small grammar in a data file, expanded from a seed.

They are too large to work by hand, so they stand apart from the texts of the worked pages.
In a sentence, `{animal}` is a random row of the list `animal`, and `{animal.2}` is the second
word of that same row. `{animal#b}` draws another row.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from random import Random

_SLOT = re.compile(r"\{((\w+)(?:#\w)?)(?:\.(\d))?\}")


@dataclass(frozen=True)
class SyntheticCorpus:
    """`suggestions` are words and sentences worth trying, by the name of a lab's field."""

    slug: str
    title: str
    about: str
    seed: int
    lines: int
    sentences: Sequence[str]
    lists: Mapping[str, Sequence[str]]
    suggestions: Mapping[str, str]

    @cached_property
    def text(self) -> str:
        rng = Random(self.seed)
        return "\n".join(self._sentence(rng) for _ in range(self.lines))

    def _sentence(self, rng: Random) -> str:
        drawn: dict[str, list[str]] = {}

        def pick(options: Sequence[str]) -> str:
            # `random` is the one method whose stream Python keeps from version to version.
            return options[int(rng.random() * len(options))]

        def fill(slot: re.Match[str]) -> str:
            name, source, position = slot.groups()
            if name not in drawn:
                drawn[name] = pick(self.lists[source]).split()
            return drawn[name][int(position or 1) - 1]

        return _SLOT.sub(fill, pick(self.sentences))


@cache
def synthetic_corpora() -> Mapping[str, SyntheticCorpus]:
    paths = sorted((Path(__file__).parent / "labs").glob("*.toml"))
    return {
        path.stem: SyntheticCorpus(path.stem, **tomllib.loads(path.read_text("utf-8")))
        for path in paths
    }
