"""An expression as a chain of equations: its formula, its numbers, and its result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from engine.sheet.arithmetic import is_finite
from engine.sheet.boxes import Box, Tag, box, bracket, numeral, row, sign, sym
from engine.sheet.expr import Expr, Op
from engine.sheet.numbers import show
from engine.sheet.printing import to_text

MOST_TERMS = 24
_CALLS = {Op.TANH: "tanh", Op.SIGMOID: "σ", Op.MAX: "max", Op.MIN: "min"}
_WORTH_A_STAGE = {Op.LOG, Op.ROOT, Op.EXP, Op.TANH, Op.SIGMOID, Op.DIVIDE, Op.WRITTEN}


class Binding(IntEnum):
    """How tightly a piece of notation holds together, which decides its brackets."""

    SIGNED = 0
    SUM = 1
    PRODUCT = 2
    FRACTION = 3
    ATOM = 4


Piece = tuple[Box, Binding]


@dataclass(frozen=True)
class Equation:
    """`left`, then each relation (= or ≈) with what follows it."""

    left: Box
    chain: tuple[tuple[str, Box], ...]

    def printed(self, printer: Callable[[Box], str]) -> str:
        return " ".join(
            [printer(self.left), *(f"{printer(sign(r))} {printer(b)}" for r, b in self.chain)]
        )

    def __str__(self) -> str:
        return self.printed(to_text)


def formula(name: Expr) -> Equation:
    """A step's symbol and formula, with no computed number."""
    assert name.symbol and name.body
    stage = _symbolic(name.body)[0]
    plain = name.body.op is Op.STACK or (_is_leaf(_bare(name.body)) and not _bare(name.body).symbol)
    return Equation(name.symbol, () if plain or stage == name.symbol else (("=", stage),))


def equation(name: Expr) -> Equation:
    """A step or an aside in full."""
    start = formula(name)
    return Equation(start.left, _chain(name, start))


def equations(name: Expr) -> list[Equation]:
    """A step in full, and then each aside that it uses."""
    found, pending, seen = [], [name], set()
    while pending:
        expr = pending.pop()
        if expr in seen or (expr.address and expr is not name):
            continue
        seen.add(expr)
        if expr.op is Op.NAME:
            found.append(equation(expr))
            seen.update(expr.scalars())
            pending += [expr.body] if expr.body else []
        elif expr.op is not Op.GIVEN:
            inner = [*expr.args, expr.body] if expr.body else expr.args or expr.items
            pending += reversed(inner)
    return found


def elements(name: Expr) -> Iterator[Equation]:
    """The working of each element of a vector or matrix step."""
    assert name.symbol
    for i, item in enumerate(name):
        index = name.labels[i] if name.labels else i + 1
        for j, scalar in enumerate(item.scalars(), start=1):
            fills = ("{}[{}, {}]", index, j) if item.items else ("{}[{}]", index)
            left = sym(str(fills[0]), name.symbol, *fills[1:])
            yield Equation(left, _chain(scalar, Equation(left, ())))


def _chain(name: Expr, start: Equation) -> tuple[tuple[str, Box], ...]:
    assert name.body
    body = _bare(name.body)
    stages = [] if body.op is Op.STACK or (body.items and _is_leaf(body)) else [_numeric(body)[0]]
    while body.op is Op.WRITTEN and body.body and not body.items:
        body = _bare(body.body)
    if body.op in _WORTH_A_STAGE and body.args:
        stages.append(_compose(body, _value)[0])
    if not name.items:
        stages.append(_value(name)[0])
    stages.append(result(name))

    chain = list(start.chain)
    seen = [to_text(start.left), *(to_text(stage) for _, stage in chain)]
    was_rounded = False
    for stage in stages:
        text, rounded = to_text(stage), any(part.rounded for part in stage.walk())
        if text == seen[-1] and stage is stages[-1] and chain:
            chain[-1] = (chain[-1][0], stage)
        elif text not in seen or stage is stages[-1]:
            chain.append(("≈" if rounded or was_rounded else "=", stage))
            seen.append(text)
            was_rounded = rounded
    return tuple(chain)


def result(name: Expr) -> Box:
    """A step's value in decimals, each number marked with its address."""
    return _grid(name, lambda x: numeral(show(x.value))._replace(step=x.address), labelled=True)


def value_of(expr: Expr) -> Box:
    """A value as it is written where it is used: as a fraction, if that makes it exact."""
    return _value(expr)[0]


def _grid(expr: Expr, scalar: Callable[[Expr], Box], *, labelled: bool = False) -> Box:
    if not expr.items:
        return scalar(expr)
    lines = (box(Tag.TABLE_ROW, *map(scalar, item.scalars())) for item in expr)
    grid = bracket(box(Tag.TABLE, *lines), "[]")
    if not (labelled and expr.labels):
        return grid
    words = (box(Tag.TABLE_ROW, Box(Tag.WORD, label)) for label in expr.labels)
    return box(Tag.LABELLED, grid, box(Tag.TABLE, *words))


def _bare(expr: Expr) -> Expr:
    while expr.op is Op.RULE and expr.body:
        expr = expr.body
    return expr


def _is_leaf(expr: Expr) -> bool:
    return expr.op in (Op.GIVEN, Op.NAME, Op.STACK)


def _value(expr: Expr) -> Piece:
    expr = _bare(expr)
    if expr.items:
        grid = _grid(expr, lambda x: numeral(show(x.value)))
        return grid._replace(source=expr.address, cells=expr.cells), Binding.ATOM
    shown = show(expr.value, whole=12 if expr.op is Op.GIVEN else 6)
    written, binding = numeral(shown), Binding.PRODUCT if shown.exponent else Binding.ATOM
    if not shown.exact and (parts := _as_fraction(expr)):
        written, binding = box(Tag.FRACTION, *parts), Binding.FRACTION
    if expr.value < 0:
        binding = Binding.SIGNED
    return written._replace(source=expr.address, cells=expr.cells), binding


def _as_fraction(expr: Expr) -> list[Box]:
    """Top and bottom, left uncancelled where the value came from a division of counts."""
    value = expr.value
    if not isinstance(value, Fraction):
        return []
    while expr.body:
        expr = expr.body
    if expr.op is Op.DIVIDE and all(is_finite(arg.value) for arg in expr.args):
        parts = [show(arg.value) for arg in expr.args]
        if all(part.exact and not part.exponent for part in parts):
            return [numeral(part) for part in parts]
    short = max(abs(value.numerator), value.denominator) < 10_000
    return [numeral(show(part)) for part in value.as_integer_ratio()] if short else []


def _symbolic(expr: Expr) -> Piece:
    expr = _bare(expr)
    if expr.symbol:
        loose = expr.symbol.tag is Tag.ROW and any(
            p.tag is Tag.SIGN for p in expr.symbol.parts[1:-1]
        )
        summed = any(part.text in ("∑", "∏") for part in expr.symbol.walk())
        return expr.symbol, Binding.SUM if loose else Binding.PRODUCT if summed else Binding.ATOM
    if expr.op is Op.STACK:
        return _grid(expr, lambda x: _symbolic(x)[0]), Binding.ATOM
    return _value(expr) if expr.op is Op.GIVEN else _compose(expr, _symbolic)


def _numeric(expr: Expr) -> Piece:
    expr = _bare(expr)
    if _is_leaf(expr):
        return _value(expr)
    if expr.body and not (expr.items and expr.args):
        return _numeric(expr.body)
    return _compose(expr, _numeric)


def _compose(expr: Expr, write: Callable[[Expr], Piece]) -> Piece:
    """One operation, with its operands written by `write`."""
    args = expr.args
    pieces = [write(a) for a in (args if len(args) <= MOST_TERMS else args[: MOST_TERMS - 2])]
    if len(args) > MOST_TERMS:
        pieces += [(Box(Tag.NAME, "⋯"), Binding.ATOM), write(args[-1])]
    plain = [piece[0] for piece in pieces]

    def held(i: int, binding: Binding) -> Box:
        leading_sign = i == 0 and binding <= Binding.PRODUCT and pieces[i][1] is Binding.SIGNED
        return plain[i] if pieces[i][1] >= binding or leading_sign else bracket(plain[i])

    def joined(between: str, first: Binding, rest: Binding) -> Box:
        tail = (part for i in range(1, len(plain)) for part in (sign(between), held(i, rest)))
        return row(held(0, first), *tail)

    match expr.op:
        case Op.ADD:
            return joined("+", Binding.SUM, Binding.SUM), Binding.SUM
        case Op.SUBTRACT:
            return joined("−", Binding.SUM, Binding.PRODUCT), Binding.SUM
        case Op.MULTIPLY | Op.MATMUL | Op.DOT:
            arrays = sum(bool(arg.items) for arg in args)
            between = {Op.MATMUL: "\u2062", Op.DOT: "·"}.get(expr.op) or "×\u2062⊙"[min(arrays, 2)]
            signed = pieces[0][1] is Binding.SIGNED
            written = joined(between, Binding.PRODUCT, Binding.PRODUCT)
            return written, Binding.SIGNED if signed else Binding.PRODUCT
        case Op.DIVIDE if args[0].items:
            share = box(Tag.FRACTION, Box(Tag.NUMBER, "1"), plain[1])
            return row(share, held(0, Binding.ATOM)), Binding.PRODUCT
        case Op.DIVIDE:
            return box(Tag.FRACTION, *plain), Binding.FRACTION
        case Op.NEGATE:
            inner = plain[0] if pieces[0][1] >= Binding.PRODUCT else bracket(plain[0])
            return row(sign("−"), inner), Binding.SIGNED
        case Op.POWER:
            return box(Tag.SUP, held(0, Binding.ATOM), _inline(plain[1])), Binding.FRACTION
        case Op.EXP:
            return box(Tag.SUP, sym("e"), _inline(plain[0])), Binding.FRACTION
        case Op.ROOT:
            return box(Tag.ROOT, plain[0]), Binding.ATOM
        case Op.LOG:
            name = sym("log_{}", plain[1]) if plain[1:] else sym("ln")
            return row(name, bracket(plain[0])), Binding.FRACTION
        case Op.IS_POSITIVE:
            return sym("[{} > 0]", plain[0]), Binding.ATOM
        case Op.WRITTEN:
            enclosed = "({}" in expr.pattern or "‖{}" in expr.pattern
            fills = plain if enclosed else [held(i, Binding.ATOM) for i in range(len(plain))]
            return sym(expr.pattern, *fills), Binding.FRACTION if enclosed else Binding.PRODUCT
    listed = joined(",", Binding.SIGNED, Binding.SIGNED)
    return row(sym(_CALLS[expr.op]), bracket(listed)), Binding.FRACTION


def _inline(exponent: Box) -> Box:
    """An exponent's simple fractions, written with a slash."""
    if exponent.tag is Tag.FRACTION and not any(part.parts for part in exponent.parts):
        return row(exponent.parts[0], sign("/"), exponent.parts[1])
    return exponent._replace(parts=tuple(map(_inline, exponent.parts)))
