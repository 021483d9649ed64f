"""A SIMD value for kernels that holds one cache line of floats: 16 in single precision, 8 in double.

When numba sums rows from scattered places, it keeps the total in memory. As an LLVM vector it stays in registers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from eigenwalk.kernels.compile import inlined, instruction
from eigenwalk.kernels.machine import call, emit_prefetch, prefetch
from eigenwalk.kernels.vectors import VectorCode

LINE_BYTES = 64


class Line(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        self.lanes = LINE_BYTES * 8 // element.bitwidth
        super().__init__(f"Line({element})")


class _LineModel(models.PrimitiveModel):
    def __init__(self, manager: Any, line: Line) -> None:
        super().__init__(manager, line, ir.VectorType(manager.lookup(line.element).get_value_type(), line.lanes))


register_model(Line)(_LineModel)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = signature.args[0]
    data = context.make_array(matrix)(context, builder, arguments[0]).data
    lines = builder.bitcast(data, context.get_value_type(Line(matrix.dtype)).as_pointer())
    return builder.gep(lines, [arguments[1]])


@instruction
def load(_: Any, array: Any, line: Any) -> Any:
    """Line number `line` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return Line(array.dtype)(array, types.int64), emit


@instruction
def store(_: Any, array: Any, line: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, Line(array.dtype)), emit


@instruction
def prefetch_line(_: Any, array: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_prefetch(builder, _pointer(context, builder, signature, arguments))

    return types.void(array, types.int64), emit


@inlined
def prefetch_rows(table: Any, first: Any, count: Any) -> None:
    entry, stop = first * table.shape[1], (first + count) * table.shape[1]
    while entry < stop:  # A `range` with a step would cost a division.
        prefetch(table, entry)
        entry += LINE_BYTES // table.itemsize


@instruction
def filled(_: Any, like: Any, number: Any) -> Any:
    """`number` in every lane, in the precision of the array `like`."""
    line = Line(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return VectorCode(builder).repeat(arguments[1], line.lanes)

    return line(like, like.dtype), emit


@instruction
def add(_: Any, x: Any, y: Any) -> Any:
    return x(x, x), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@instruction
def multiply_add(_: Any, x: Any, y: Any, z: Any) -> Any:
    """x·y + z."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{x.lanes}f{x.element.bitwidth}", context.get_value_type(x), *arguments)

    return x(x, x, x), emit
