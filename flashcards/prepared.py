"""Querysets that are built and compiled once, and then run with different values.

On the pages that a class opens all the time, Django takes several times as long to turn a queryset
into SQL as the database takes to answer it. Only the SQL is kept here, never a result.
"""

from collections.abc import Callable, Iterator
from copy import copy
from datetime import date, datetime
from functools import lru_cache, wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_FIELDS: dict[type, type[models.Field[Any, Any]]] = {
    int: models.BigIntegerField,
    str: models.TextField,
    date: models.DateField,
    datetime: models.DateTimeField,
}


def prepared(
    build: Callable[Arguments, models.QuerySet[Any, Row]],
) -> Callable[Arguments, list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows.

    Arguments are positional: numbers, text, dates, flags, None, or named tuples of these. `build`
    is called once for each combination of flags and empty values, with placeholders for the rest.
    So it may test whether an argument is true and use it in a lookup, but must not otherwise look
    at it, or at anything else that changes, such as the clock.
    """

    @lru_cache(maxsize=128)
    def plan(shape: tuple[Any, ...]) -> _Plan:
        builder: Callable[..., models.QuerySet[Any, Any]] = build
        return _Plan(builder(*_with_slots(shape, map(_Slot, count()))))

    @wraps(build)
    def rows(*arguments: Any) -> list[Row]:
        values: list[Any] = []
        return plan(_shape(arguments, values)).run(values)

    return rows  # type: ignore[return-value]


def counted(field: str) -> models.Func:
    """`Count` over all the rows, for `values_list`: `count` and `aggregate` would run at once."""
    return models.Func(field, function="COUNT", output_field=models.IntegerField())


class _Slot(models.Expression):
    """Stands among a query's parameters for the value at `place`."""

    def __init__(self, place: int) -> None:
        super().__init__()
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def _shape(argument: Any, values: list[Any]) -> Any:
    """The argument with each value replaced by its kind of field, and added to `values`."""
    if isinstance(argument, tuple):
        return _like(argument, [_shape(each, values) for each in argument])
    if not argument or argument is True:
        return argument
    if isinstance(argument, int) and argument.bit_length() > 63:
        return argument  # The driver would overflow, whereas Django knows that nothing matches.
    if type(argument) not in _FIELDS:
        raise TypeError(f"A prepared query cannot take a {type(argument).__name__}.")
    values.append(argument)
    return _FIELDS[type(argument)]


def _with_slots(shape: Any, slots: Iterator[_Slot]) -> Any:
    if isinstance(shape, tuple):
        return _like(shape, [_with_slots(each, slots) for each in shape])
    if not isinstance(shape, type):
        return shape
    slot = next(slots)
    slot.output_field = shape()
    return slot


def _like(model: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    return tuple.__new__(type(model), items)


class _Plan:
    def __init__(self, queryset: models.QuerySet[Any, Any]) -> None:
        self.queryset = queryset
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self.sql, self.parameters = self.compiler.as_sql()
        except EmptyResultSet:
            self.sql = ""

    def run(self, values: list[Any]) -> list[Any]:
        """Evaluate a copy of the queryset, so that Django makes the rows as it always does."""
        if not self.sql:
            return []
        connection = connections[DEFAULT_DB_ALIAS]
        parameters = tuple(
            each.output_field.get_db_prep_value(values[each.place], connection)
            if isinstance(each, _Slot)
            else each
            for each in self.parameters
        )
        compiler: Any = copy(self.compiler)
        compiler.connection, compiler.as_sql = connection, lambda: (self.sql, parameters)
        queryset: Any = self.queryset.all()
        queryset.query.get_compiler = lambda using: compiler
        return list(queryset)
