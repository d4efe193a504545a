"""Whole vectors as values, so that a compiled kernel can say `u + g * v` and `dot(u, v)`.

A vector lives in the processor's registers, as blocks of 16 floats. Its width is part of its type,
taken from the table it was loaded from (see `tables`), so every operation is straight-line code.
Row numbers are not checked.

numba notices edits to a kernel's own file only: after editing this one, delete its cache.
"""

# mypy: allow-untyped-calls

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from engine.numerics.vectors.tables import LANES

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_BLOCK = ir.VectorType(_FLOAT, LANES)
_FUSED = ("contract", "reassoc", "nsz")
# A primitive's first parameter is numba's own; callers leave it out.
_primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class Vector(types.Type):
    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        self.layout = ir.ArrayType(_BLOCK, blocks)
        super().__init__(f"Vector({blocks})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.layout)


def _row_of(table: Any) -> Vector:
    return Vector(table.dtype.size // (4 * LANES))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row = signature.args[:2]
    data = context.make_array(table)(context, builder, args[0]).data
    rows = builder.bitcast(data, _row_of(table).layout.as_pointer())
    return builder.gep(rows, [context.cast(builder, args[1], row, types.intp)])


def _blocks(context: Any, builder: Any, kind: Any, value: Any, count: int) -> list[Any]:
    """A vector's blocks, or a number repeated to fill as many."""
    if isinstance(kind, Vector):
        return list(cgutils.unpack_tuple(builder, value, count))
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_BLOCK(None), number, _INT(0))
    return [builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))] * count


@_primitive
def zero(_: Any, table: Any) -> Any:
    """The zero vector, as wide as the table's rows."""
    return _row_of(table)(table), lambda *_: _row_of(table).layout(None)


@_primitive
def load(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _row_of(table)(table, row), emit


@_primitive
def store(_: Any, table: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(table, row, _row_of(table)), emit


@_primitive
def dot(_: Any, u: Any, v: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (_blocks(context, builder, u, arg, u.blocks) for arg in args)
        products = [builder.fmul(a, b, flags=_FUSED) for a, b in zip(left, right, strict=True)]
        lanes = reduce(lambda a, b: builder.fadd(a, b, flags=_FUSED), products)
        add_lanes = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(_FLOAT, [_FLOAT, _BLOCK]),
            f"llvm.vector.reduce.fadd.v{LANES}f32",
        )
        return builder.call(add_lanes, [_FLOAT(0), lanes], fastmath=_FUSED)

    return types.float32(u, u), emit


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    """Give `vector ∘ vector` and `number ∘ vector` their element-by-element meaning."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _blocks(context, builder, kind, arg, signature.return_type.blocks)
            for kind, arg in zip(signature.args, args, strict=True)
        )
        apply = getattr(builder, instruction)
        results = [apply(a, b, flags=_FUSED) for a, b in zip(left, right, strict=True)]
        return cgutils.pack_array(builder, results)

    def type_of(_: Any) -> Callable[[Any, Any], Any]:
        return lambda a, b: (
            b if isinstance(b, Vector) and (a == b or a in types.real_domain) else None
        )

    for symbol in operators:
        type_callable(symbol)(type_of)
        lower_builtin(symbol, Vector, Vector)(emit)
        lower_builtin(symbol, types.Float, Vector)(emit)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
