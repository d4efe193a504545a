"""Plain text under headings such as "Question 1" and "Answer 1"."""

import re
from dataclasses import dataclass, field

from engine.sheet.refusal import Refusal, quote
from flashcards.exchange.formats.plain import from_plain
from flashcards.exchange.found import Found, as_title

_HEADING = re.compile(
    r"""(?:\#{1,6}\s*)?[*_]{0,2}
    (?:(?P<question>question|ques|qn|q)|answer|ans|a)
    \.?\s*(?:(?:no\.?|\#)\s*)?(?P<number>\d{1,6})?[*_]{0,2}
    (?P<mark>\s*[:：.)](?!\d)|\s*[:：]|\s+[-–—](?=\s|$))?[*_]{0,2}
    (?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class _Section:
    line: int
    is_question: bool
    number: int | None
    style: tuple[bool, bool]  # Whether the word is spelt out, and whether it is numbered.
    heading: str
    lines: list[str] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"line {self.line}"

    @property
    def text(self) -> str:
        return from_plain("\n".join(self.lines))


def _heading(number: int, line: str) -> _Section | None:
    line = line.replace("\u200b", "").strip()
    if not (found := _HEADING.fullmatch(line)):
        return None
    rest = found["rest"]
    spelt_out = bool(re.match(r"[\W_]*(question|answer)", line, re.IGNORECASE))
    if found["number"]:
        # "Question 3 of the exam…" is a sentence, but "Question 3 What…" is a heading.
        is_heading = found["mark"] or not rest or (spelt_out and re.match(r"\s+[A-Z]", rest))
    else:
        is_heading = (found["mark"] or "").strip() in (":", "：") or (spelt_out and not rest)
    if not is_heading:
        return None
    count = int(found["number"]) if found["number"] else None
    style = (spelt_out, count is not None)
    return _Section(number, bool(found["question"]), count, style, line, [rest])


def is_numbered(text: str) -> bool:
    """Whether the text has a heading of each kind."""
    kinds = set()
    for line in text.split("\n", 2_000)[:2_000]:
        # "Q1: …<tab>…" is a row of a table.
        if (section := _heading(0, line)) and not re.search(r"\S\t+\S", section.lines[0]):
            kinds.add(section.is_question)
    return len(kinds) == 2


def read_numbered(text: str) -> Found:
    found = Found()
    opening, sections = _sections(text)
    if opening:
        found.title = as_title(opening[0].lstrip("# "))
        found.description = from_plain("\n".join(opening[1:]))
    # Answers may also be gathered at the end, so each looks for its question by number.
    pairs: dict[int, _Section] = {}
    waiting: dict[int | None, _Section] = {}
    previous = None
    for section in sections:
        if section.is_question:
            waiting[section.number] = section
        elif previous and previous.is_question and section.number not in waiting:
            pairs[waiting.pop(previous.number).line] = section
            if None not in (section.number, previous.number):
                found.warn(
                    section.where,
                    f"{quote(section.heading)} is taken to answer {quote(previous.heading)}.",
                )
        elif section.number in waiting:
            pairs[waiting.pop(section.number).line] = section
        else:
            found.skip(section.where, f"{quote(section.heading)} has no question.")
        previous = section
    for section in sections:
        if section.is_question:
            with found.item(section.where):
                answer = pairs[section.line].text if section.line in pairs else ""
                if not answer:
                    raise Refusal(f"{quote(section.heading)} has no answer.")
                found.add_card(section.where, section.text, answer)
    return found


def _sections(text: str) -> tuple[list[str], list[_Section]]:
    lines = text.splitlines()
    headings = [each for number, line in enumerate(lines, 1) if (each := _heading(number, line))]
    # Where the headings are "Answer 3", a line such as "A: the matrix" or "Q1: 25%" is card text.
    best = {
        kind: max((each.style for each in headings if each.is_question == kind), default=None)
        for kind in (True, False)
    }
    sections: list[_Section] = []
    for each in headings:
        if each.style == best[each.is_question] or (any(each.style) and _is_due(each, sections)):
            sections.append(each)
    ends = [each.line - 1 for each in sections] + [len(lines)]
    for section, end in zip(sections, ends[1:], strict=True):
        section.lines += lines[section.line : end]
    return [line for line in lines[: ends[0]] if line.strip()], sections


def _is_due(heading: _Section, before: list[_Section]) -> bool:
    """A shorter spelling counts only where the heading that it stands for comes next."""
    if not before:
        return heading.is_question
    last = before[-1]
    in_turn = heading.number is None or heading.number - heading.is_question == last.number
    return in_turn and heading.is_question != last.is_question
