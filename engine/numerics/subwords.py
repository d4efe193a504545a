"""A word's character n-grams, as fastText cuts them."""


def character_ngrams(word: str, min_n: int = 3, max_n: int = 6) -> list[str]:
    """The n-grams of "<word>", by length and then by position. Repeats are kept.

    >>> character_ngrams("where", 3, 3)
    ['<wh', 'whe', 'her', 'ere', 're>']
    """
    if not 1 <= min_n <= max_n:
        raise ValueError(
            f"The shortest n-gram ({min_n}) must be at least 1, "
            f"and no longer than the longest ({max_n})."
        )
    marked = f"<{word}>"
    return [
        marked[start : start + n]
        for n in range(min_n, min(max_n, len(marked)) + 1)
        for start in range(len(marked) - n + 1)
    ]
