"""Models that need no job: those in memory, those quick to train, and the examples on disk.

All of it can be made again, so none of it belongs in a backup.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from secrets import token_hex
from threading import Lock

from cachetools import LRUCache

from engine import numerics
from engine.corpora.synthetic import SyntheticCorpus, synthetic_corpora
from engine.numerics.vectors import warm_up
from engine.pages.labs.recipes import COMPILED, LABELS, Recipe, train
from engine.pages.labs.trained import Trained

_MEMORY_BYTES = 200_000_000
_memory: LRUCache[str, tuple[Trained, int]] = LRUCache(_MEMORY_BYTES, lambda kept: kept[1])
_lock = Lock()


@dataclass(frozen=True)
class Source:
    """A text to train on, which is read only if it is needed. `name` is its `corpus` field."""

    name: str
    title: str
    digest: str
    words: int
    read: Callable[[], str]
    example: SyntheticCorpus | None = None
    suggestions: Mapping[str, str] = field(default_factory=dict)

    def key(self, recipe: Recipe) -> str:
        """Equal for equal texts and settings, until the models' code changes."""
        request = [_code_version(), self.digest, recipe.model, recipe.settings]
        return digest_of(json.dumps(request, sort_keys=True))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def _code_version() -> str:
    here = Path(__file__)
    files = [*sorted(Path(numerics.__file__).parent.rglob("*.py")), here.with_stem("recipes")]
    return digest_of("".join(f.read_text("utf-8") for f in [*files, here.with_stem("trained")]))


@cache
def example_source(slug: str) -> Source:
    corpus = synthetic_corpora()[slug]
    text = corpus.text
    words = len(text.split())
    return Source(
        slug, corpus.title, digest_of(text), words, lambda: text, corpus, corpus.suggestions
    )


def remember(key: str, data: bytes) -> Trained:
    trained = Trained.from_bytes(data)
    with _lock, suppress(ValueError):  # Too large to keep.
        # A vocabulary and its index take more room as objects than as text.
        _memory[key] = trained, len(data) * 5 // 4 + 200_000
    return trained


def forget() -> None:
    with _lock:
        _memory.clear()


def recall(key: str) -> Trained | None:
    with _lock:
        return _memory[key][0] if key in _memory else None


def is_stock(source: Source, recipe: Recipe) -> bool:
    """An example corpus at the default settings, which is trained before anyone asks."""
    return source.example is not None and not recipe.settings


def at_once(source: Source, recipe: Recipe, folder: Path, *, compile: bool) -> Trained | None:
    """The model, if it can be had within a request. Raises ValueError as `train` does.

    With `compile`, a stock model that is not yet in `folder` is trained even if that takes numba.
    """
    key, stock = source.key(recipe), is_stock(source, recipe)
    if not stock and not recipe.fits_a_request(source.words):
        return None
    if known := recall(key):
        return known
    if not stock:
        return remember(key, train(source.read(), recipe).to_bytes())
    path = folder / key
    if not path.exists():
        if recipe.model in COMPILED and not compile:
            return None
        _store(path, train(source.read(), recipe))
    return remember(key, path.read_bytes())


def _stock(folder: Path) -> dict[Path, tuple[Source, Recipe]]:
    """Each stock model by its file, those that the labs open with first."""
    return {
        folder / source.key(Recipe(model)): (source, Recipe(model))
        for model in sorted(LABELS, key=lambda name: name not in ("rnn", "skipgram", "fasttext"))
        for source in map(example_source, synthetic_corpora())
    }


def is_stocked(folder: Path) -> bool:
    return all(path.exists() for path in _stock(folder))


def stock_up(folder: Path) -> None:
    """Train every stock model that is missing, drop the outdated, and compile the kernels."""
    wanted = _stock(folder)
    for path, (source, recipe) in wanted.items():
        if not path.exists():
            _store(path, train(source.read(), recipe))
    for path in set(folder.iterdir()) - wanted.keys():
        if not path.suffix:
            path.unlink(missing_ok=True)
    warm_up()


def _store(path: Path, trained: Trained) -> None:
    """Another process may be reading or writing the same model, and must never see half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{token_hex(4)}")
    draft.write_bytes(trained.to_bytes())
    draft.replace(path)
