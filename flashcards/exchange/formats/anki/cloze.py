"""Cloze deletions: {{c1::text}}, {{c1::text::hint}}, {{c1,2::text}}, and one within another."""

import re
from dataclasses import dataclass, field

from engine.sheet.refusal import Refusal
from flashcards.exchange.formats.rich import END_STRESS, STRESS

ALL = 0
MAX_DEPTH = 20

_OPENER = r"\{\{c(\d{1,4}(?:,\d{1,4})*)::"
_TOKEN = re.compile(rf"{_OPENER}|\\[{{\\]|\\\}}(?!\}}(?!\}}))|::|[{{}}]")


@dataclass
class _Cloze:
    numbers: set[int]
    parts: list["str | _Cloze"] = field(default_factory=list)
    hint_at: int | None = None
    open_braces: int = 0


def has_cloze(text: str) -> bool:
    return bool(numbers(text))


def numbers(text: str) -> list[int]:
    found = {int(each) for group in re.findall(_OPENER, text) for each in group.split(",")}
    return sorted(found - {ALL})


def hide(text: str, number: int) -> str:
    return _write(_parse(text), number, hidden=True)


def reveal(text: str, number: int) -> str:
    return _write(_parse(text), number, hidden=False)


def _parse(text: str) -> list[str | _Cloze]:
    """TeX's braces do not end a cloze. If they do not pair up, the first }} does, as in Anki."""
    for count_braces in (True, False):
        stack, position = [_Cloze(set())], 0
        while token := _TOKEN.search(text, position):
            top = stack[-1]
            top.parts.append(text[position : token.start()])
            position = token.end()
            if token[1]:
                if len(stack) > MAX_DEPTH:
                    raise Refusal(f"Its clozes are nested more than {MAX_DEPTH} deep.")
                stack.append(_Cloze(set(map(int, token[1].split(",")))))
                top.parts.append(stack[-1])
            elif len(stack) > 1 and not top.open_braces and text.startswith("}}", token.start()):
                stack.pop()
                position += 1
            else:
                if token[0] == "::" and top.hint_at is None and not top.open_braces:
                    top.hint_at = len(top.parts)
                elif count_braces and token[0] in ("{", "}"):
                    top.open_braces = max(0, top.open_braces + (1 if token[0] == "{" else -1))
                top.parts.append(token[0])
        if len(stack) == 1:
            return [*stack[0].parts, text[position:]]
    raise Refusal("A cloze is never closed by }}.")


def _write(parts: list[str | _Cloze], number: int, *, hidden: bool) -> str:
    out = []
    for part in parts:
        if isinstance(part, str):
            out.append(part)
            continue
        text = _write(part.parts[: part.hint_at], number, hidden=hidden)
        if number == ALL or number in part.numbers:
            if hidden:
                hint = [] if part.hint_at is None else part.parts[part.hint_at + 1 :]
                text = f"[{_write(hint, number, hidden=True) or '...'}]"
            text = STRESS + text + END_STRESS
        out.append(text)
    return "".join(out)
