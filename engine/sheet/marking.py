"""Marking a learner's answers to any of a sheet's steps, and naming what went wrong."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from engine.sheet.answers import Entry, Raw, elements_at, read_entries, read_words
from engine.sheet.expr import Expr
from engine.sheet.judging import Marker
from engine.sheet.refusal import Refusal
from engine.sheet.sheet import Sheet, Step, Words, WordStep
from engine.sheet.verdicts import FOLLOWS, Mark, Verdict, diagnosis

__all__ = ["Mark", "Verdict", "mark"]


def mark(sheet: Sheet, answers: Mapping[str, Raw]) -> dict[str, Mark]:
    """Mark each answer. A key is a step's, a value's such as `h`, or an element's: `h.2.1`."""
    marks: dict[str, Mark] = {}
    worded: dict[str, list[WordStep]] = {}
    entries: dict[Step, dict[str, list[tuple[Expr, Entry]]]] = {}
    for key, raw in answers.items():
        targets = elements_at(sheet, key)
        if words := [target for target in targets if isinstance(target, WordStep)]:
            worded[key] = words
            continue
        scalars = [target for target in targets if isinstance(target, tuple)]
        try:
            read = read_entries(raw, [scalar.value for _, scalar in scalars])
            for (step, scalar), entry in zip(scalars, read, strict=True):
                entries.setdefault(step, {}).setdefault(key, []).append((scalar, entry))
        except Refusal as refusal:
            marks[key] = Mark(Verdict.INVALID, refusal.message)

    marker = Marker(sheet)
    for step in sorted(entries, key=sheet.steps.index):
        for key, pairs in entries[step].items():
            found = marker.mark(step, pairs)
            marks[key] = _joined(marks[key], found) if key in marks else found
    marks |= {key: _mark_words(words, answers[key], marker) for key, words in worded.items()}
    typed = {key: raw if isinstance(raw, str) else " ".join(raw) for key, raw in answers.items()}
    return {key: replace(marks[key], typed=typed[key].strip()) for key in answers}


def _joined(first: Mark, second: Mark) -> Mark:
    worse = min(first, second, key=lambda each: list(Verdict).index(each.verdict))
    return replace(
        worse,
        mistakes=tuple(dict.fromkeys(first.mistakes + second.mistakes)),
        parsed=first.parsed + second.parsed,
        faulty=first.faulty + second.faulty,
    )


def _mark_words(steps: Sequence[WordStep], raw: Raw, marker: Marker) -> Mark:
    def spelt(each: Iterable[Words]) -> list[str]:
        return [
            w.casefold() for words in each for w in ([words] if isinstance(words, str) else words)
        ]

    expected = spelt(step.words for step in steps)
    typed = read_words(raw, expected)
    if not expected and typed == ["none"]:
        typed = []
    elif not typed:
        return Mark(Verdict.INVALID, "Type the words, with spaces between them.")

    def same(words: list[str]) -> bool:
        return Counter(words) == Counter(typed) if steps[0].any_order else words == typed

    if same(expected):
        return Mark(Verdict.CORRECT, "Correct.", parsed=tuple(typed))
    own, verdict = marker.words_from(steps[0])
    if len(steps) == 1 and any(same(spelt([words])) for words in own):
        if verdict is Verdict.CORRECT:
            return Mark(verdict, "Correct, for your rounded values.", parsed=tuple(typed))
        return Mark(verdict, FOLLOWS, parsed=tuple(typed), faulty=(steps[0].key,))
    mistakes = tuple(
        mistake
        for mistake in dict.fromkeys(mistake for step in steps for mistake in step.wrong)
        if same(spelt(step.wrong.get(mistake, step.words) for step in steps))
    )
    said = f"“{' '.join(typed)[:80]}”"
    message = diagnosis(said, mistakes) if mistakes else f"{said} is not right."
    return Mark(Verdict.WRONG, message, mistakes, parsed=tuple(typed), faulty=(steps[0].key,))
