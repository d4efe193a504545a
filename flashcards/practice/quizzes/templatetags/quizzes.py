"""Marks for any template: `{% load quizzes %}`."""

from decimal import Decimal
from fractions import Fraction

from django import template

from engine.sheet.numbers import round_to, show

register = template.Library()


@register.filter
def points(value: Decimal) -> str:
    """To at most two places."""
    return str(show(Fraction(round_to(Fraction(value), 2))))
