"""The fields that take a text, and reading it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.numerics.tokens import Corpus, read_corpus, tokenise
from engine.sheet.reading import fields
from engine.sheet.reading.labels import locate
from engine.sheet.refusal import Refusal

MOST_WORDS = 200_000
TEXT = ("text",)


@dataclass(frozen=True, kw_only=True)
class TextInputs:
    text: str | None = fields.text(
        "Text", help=f"A sentence or document per line, up to {MOST_WORDS:,} words.", sources=TEXT
    )
    lowercase: bool = fields.switch("Lower-case the text", sources=TEXT)
    punctuation: str = fields.choice(
        "Punctuation", {"drop": "drop it", "keep": "keep it as tokens"}, sources=TEXT
    )

    def corpus(self) -> Corpus:
        if self.text is None:
            raise Refusal("There is nothing to count yet: type or paste something here.", "text")
        corpus = _read(self.text, self.lowercase, self.punctuation == "keep")
        if not corpus.words:
            raise Refusal("The text has no words in it.", "text")
        if len(corpus.ids) > MOST_WORDS:
            size = len(corpus.ids)
            raise Refusal(f"The text has {size:,} words, and the limit is {MOST_WORDS:,}.", "text")
        return corpus

    def tokens(self, line: str) -> list[str]:
        """A few words, cut the way the text is."""
        return tokenise(line, lowercase=self.lowercase, keep_punctuation=self.punctuation == "keep")

    @property
    def tokenising(self) -> str:
        case = "lower-cased" if self.lowercase else "kept in its own case"
        marks = "kept as tokens" if self.punctuation == "keep" else "dropped"
        return f"The text is {case}, and punctuation is {marks}."


@lru_cache(maxsize=4)  # clicking from cell to cell asks for the same text again
def _read(text: str, lowercase: bool, keep_punctuation: bool) -> Corpus:
    return read_corpus(text, lowercase=lowercase, keep_punctuation=keep_punctuation)


def words_among(labels: Sequence[str], line: str) -> list[str]:
    """A line's words, keeping any label whole, however the tokeniser would cut it."""
    words = []
    for chunk in line.split():
        if locate(labels, chunk) is not None:
            words.append(chunk)
        else:
            tokens = tokenise(chunk, lowercase=False, keep_punctuation=True)
            kept = tokenise(chunk, lowercase=False)
            words += [t for t in tokens if t in kept or locate(labels, t) is not None]
    return words
