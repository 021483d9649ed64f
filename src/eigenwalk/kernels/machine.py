"""Single instructions and system calls that numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from eigenwalk.kernels.compile import instruction

INT32, INT64 = ir.IntType(32), ir.IntType(64)
MATCHED = 32

usleep: Any = types.ExternalFunction("usleep", types.int32(types.uint32))


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def emit_prefetch(builder: Any, pointer: Any) -> None:
    for_reading, keep_close, data_cache = INT32(0), INT32(3), INT32(1)
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, data_cache)


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load the element at this flat index into the cache. An index out of bounds is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        emit_prefetch(builder, _element(context, builder, signature, values))

    return types.void(array, types.int64), emit


@instruction
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Select one of two integers without a branch, for conditions that the processor cannot predict."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.sext(values[0], INT64)
        # The empty assembly hides the mask from LLVM, which would otherwise turn the selection back into a branch.
        mask = builder.asm(ir.FunctionType(INT64, [INT64]), "", "=r,0", [mask], side_effect=False)
        return builder.xor(values[2], builder.and_(mask, builder.xor(values[1], values[2])))

    return types.int64(types.boolean, types.int64, types.int64), emit


@instruction
def matches(_: Any, array: Any, first: Any, value: Any) -> Any:
    """A mask whose bit k is set if the int32 at first + k equals `value`. MATCHED elements must be readable there."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(INT32, MATCHED)
        loaded = builder.load(
            builder.bitcast(_element(context, builder, signature, values), vector.as_pointer()), align=4
        )
        single = builder.insert_element(vector(ir.Undefined), values[2], INT32(0))
        equal = builder.icmp_signed("==", loaded, builder.shuffle_vector(single, single, vector([0] * MATCHED)))
        return builder.zext(builder.bitcast(equal, ir.IntType(MATCHED)), INT64)

    return types.int64(array, types.int64, types.int32), emit


@instruction
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@instruction
def atomic_increment(_: Any, array: Any, index: Any) -> Any:
    """Add 1 and return the old value. Whoever reads the new one also sees this thread's earlier writes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", _element(context, builder, signature, values), INT64(1), "acq_rel")

    return types.int64(array, types.int64), emit


@instruction
def atomic_read(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_element(context, builder, signature, values), "acquire", 8)

    return types.int64(array, types.int64), emit


@instruction
def atomic_claim(_: Any, array: Any, index: Any, expected: Any) -> Any:
    """Compare and swap: add 1 if the element still has the expected value, and return whether it did."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, following = _element(context, builder, signature, values), builder.add(values[2], INT64(1))
        return builder.extract_value(builder.cmpxchg(pointer, values[2], following, "acq_rel", "acquire"), 1)

    return types.boolean(array, types.int64, types.int64), emit
