"""What marking says about an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from engine.sheet.expr import Mistake


class Verdict(StrEnum):
    """From the worst to the best."""

    INVALID = "invalid"
    WRONG = "wrong"
    CARRIED = "carried"
    CORRECT = "correct"


FOLLOWS = "The right method: this follows from your own earlier value."
CREDIT = {Verdict.CORRECT: Fraction(1), Verdict.CARRIED: Fraction(1, 2)}


@dataclass(frozen=True)
class Mark:
    """`faulty` lists the addresses of the entries that are not correct."""

    verdict: Verdict
    message: str
    mistakes: tuple[Mistake, ...] = ()
    typed: str = ""
    parsed: tuple[str, ...] = ()
    faulty: tuple[str, ...] = ()

    @property
    def credit(self) -> Fraction:
        return CREDIT.get(self.verdict, Fraction(0))

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(mistake.id for mistake in self.mistakes))


def diagnosis(typed: str, mistakes: Sequence[Mistake]) -> str:
    causes = list({mistake.id: mistake.cause for mistake in mistakes}.values())
    if len(causes) == 1:
        return f"{typed} {causes[0]}."
    return f"Possibly {typed} {causes[0]}." + "".join(f" Or it {cause}." for cause in causes[1:3])
