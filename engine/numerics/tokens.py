"""Text to integer tokens: the one tokeniser, for a sentence or two million words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

START, END, UNKNOWN = "<s>", "</s>", "<unk>"

# \w leaves out combining marks, without which Indic, Arabic and Thai words fall apart.
_MARKS = "".join(chr(c) for c in range(0x300, 0x2000) if unicodedata.category(chr(c))[0] == "M")
_LETTER = rf"[\w{_MARKS}]"
_WORD = rf"(?i:</?s>|<unk>)|{_LETTER}+(?:(?:['-]|(?<=\d)[.,](?=\d)){_LETTER}+)*"
_WORDS = re.compile(_WORD)
_WORDS_AND_PUNCTUATION = re.compile(rf"{_WORD}|\S")
_TYPOGRAPHY = str.maketrans("’‘‐", "''-", "\u00ad\u200b\u2060\ufeff")

_CHUNKS_AT_ONCE = 16_384  # few enough to stay in the processor's cache
_LOW_BYTES = np.array([256**kept - 1 for kept in range(9)], dtype=np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def tokenise(line: str, *, lowercase: bool = True, keep_punctuation: bool = False) -> list[str]:
    """Split a line into words, numbers and markers.

    >>> tokenise("<s> Don't pay 3.50, Sam!")
    ['<s>', "don't", 'pay', '3.50', 'sam']
    """
    if not line.isascii():
        line = unicodedata.normalize("NFKC", line).translate(_TYPOGRAPHY)
    elif line.isalnum():
        return [line.lower() if lowercase else line]
    pattern = _WORDS_AND_PUNCTUATION if keep_punctuation else _WORDS
    if lowercase:
        return pattern.findall(line.lower())
    return [token.lower() if token[0] == "<" else token for token in pattern.findall(line)]


@dataclass(frozen=True, eq=False)
class Corpus:
    """A text as word ids. Line `i` is `ids[offsets[i]:offsets[i + 1]]`, and is never empty."""

    words: tuple[str, ...]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @property
    def line_count(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    @cached_property
    def frequencies(self) -> NDArray[np.int64]:
        return np.bincount(self.ids, minlength=len(self.words))

    @cached_property
    def line_of(self) -> NDArray[np.int32]:
        """The line that each token stands on."""
        return np.repeat(np.arange(self.line_count, dtype=np.int32), np.diff(self.offsets))

    def line(self, i: int) -> list[str]:
        return [self.words[w] for w in self.ids[self.offsets[i] : self.offsets[i + 1]]]

    def keeping(self, kept: NDArray[np.bool_]) -> "Corpus":
        """The corpus with only the words marked in `kept`; the gaps close up."""
        stays = kept[self.ids]
        ids = (np.cumsum(kept, dtype=np.int32) - 1)[self.ids[stays]]
        offsets = np.unique(np.append(0, np.cumsum(stays))[self.offsets])
        return Corpus(tuple(w for w, k in zip(self.words, kept, strict=True) if k), ids, offsets)

    def without(self, words: Iterable[str]) -> "Corpus":
        kept = np.ones(len(self.words), dtype=bool)
        kept[[self.index[word] for word in words if word in self.index]] = False
        return self if kept.all() else self.keeping(kept)


def read_corpus(text: str, *, lowercase: bool = True, keep_punctuation: bool = False) -> Corpus:
    """Tokenise a text with a sentence or document per line. Words are numbered as first met.

    The pattern runs once per distinct space-separated chunk, not once per token.
    """
    distinct, chunks, line_ends = _chunks(text)
    index: dict[str, int] = defaultdict(count().__next__)
    pieces: list[int] = []
    piece_ends = [0]
    for chunk in distinct:
        for word in tokenise(chunk, lowercase=lowercase, keep_punctuation=keep_punctuation):
            pieces.append(index[word])
        piece_ends.append(len(pieces))

    bounds = np.array(piece_ends, dtype=np.int32)
    positions, starts = spans(bounds.take(chunks), np.diff(bounds).take(chunks))
    ids = np.array(pieces, dtype=np.int32).take(positions)
    return Corpus(tuple(index), ids, np.unique(starts[line_ends]).astype(np.int64))


def _chunks(text: str) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """The distinct runs between spaces, the text as their numbers, and where its lines end."""
    # The blank lines after the text let 16 bytes be read from the start of any chunk.
    data = "\n".join(["", *text.splitlines(), "\n" * 16]).encode("utf-8", "surrogatepass")
    octets = np.frombuffer(data, dtype=np.uint8)
    breaks = octets == ord("\n")
    gaps = breaks | (octets == ord(" "))
    starts, ends = (np.flatnonzero(gaps[1:] != gaps[:-1]) + 1).reshape(-1, 2).T
    earlier = _first_copies(data, starts, ends - starts)
    new = np.flatnonzero(earlier == np.arange(len(earlier)))
    numbers = np.empty(len(earlier), dtype=np.int32)
    numbers[new] = np.arange(len(new))
    distinct = [
        data[start:end].decode("utf-8", "surrogatepass")
        for start, end in zip(starts[new].tolist(), ends[new].tolist(), strict=True)
    ]
    return distinct, numbers.take(earlier), np.searchsorted(starts, np.flatnonzero(breaks))


def _first_copies(
    data: bytes, starts: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.int32]:
    """For each chunk, the first chunk with the same bytes, by a hash table in whole-array steps.

    A chunk of over 16 bytes, or whose slot another has taken, is its own first copy. That costs
    one more run of the pattern and changes no result.
    """
    eight_bytes = np.ndarray(len(data) - 7, dtype="<u8", buffer=data, strides=(1,))
    bits = min(21, len(starts).bit_length() + 2)
    table = np.full(1 << bits, len(starts), dtype=np.int32)
    head, tail = np.empty((2, len(starts)), dtype=np.uint64)
    copies = np.arange(len(starts), dtype=np.int32)
    for first in range(0, len(starts), _CHUNKS_AT_ONCE):
        block = slice(first, first + _CHUNKS_AT_ONCE)
        at, length = starts[block], lengths[block]
        head[block] = eight_bytes[at] & _LOW_BYTES.take(length, mode="clip")
        tail[block] = eight_bytes[at + 8] & _LOW_BYTES.take(length - 8, mode="clip")
        slots = ((head[block] + tail[block] * _MIXER) * _MIXER >> 64 - bits).view(np.int64)
        np.minimum.at(table, slots, copies[block])
        holder = table.take(slots)
        same = (head[block] == head.take(holder)) & (tail[block] == tail.take(holder))
        same &= (length == lengths.take(holder)) & (length <= 16)
        np.copyto(copies[block], holder, where=same)
    return copies


def spans(
    firsts: NDArray[np.integer[Any]], lengths: NDArray[np.integer[Any]]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The ranges `first … first + length` laid end to end, and the offsets that divide them.

    >>> [part.tolist() for part in spans(np.array([7, 2]), np.array([2, 3]))]
    [[7, 8, 2, 3, 4], [0, 2, 5]]
    """
    offsets = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, dtype=np.int32, out=offsets[1:])
    positions = np.arange(offsets[-1], dtype=np.int32)
    positions += np.repeat(firsts - offsets[:-1], lengths)
    return positions, offsets
