"""Helpers that generate float32 SIMD code in LLVM IR.

LLVM maps a vector of any width onto the registers that the processor has, and never reorders the arithmetic.
The same code therefore gives the same bits under AVX-512, AVX2 and NEON.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from llvmlite import ir

from eigenwalk.kernels.machine import INT32, INT64, call


def floats(values: Sequence[float]) -> Any:
    return ir.Constant(ir.VectorType(ir.FloatType(), len(values)), list(values))


def integers(values: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(INT32, len(values)), list(values))


class VectorCode:
    """Each method appends instructions, and returns the value that they compute."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def address(self, pointer: Any, offset: Any) -> Any:
        return self.builder.gep(pointer, [INT64(offset) if isinstance(offset, int) else offset])

    def scalar(self, pointer: Any, offset: Any) -> Any:
        return self.builder.load(self.address(pointer, offset))

    def load(self, pointer: Any, offset: Any, lanes: int) -> Any:
        vector = ir.VectorType(ir.FloatType(), lanes)
        return self.builder.load(self.builder.bitcast(self.address(pointer, offset), vector.as_pointer()), align=4)

    def store(self, pointer: Any, offset: Any, value: Any) -> None:
        self.builder.store(value, self.builder.bitcast(self.address(pointer, offset), value.type.as_pointer()), align=4)

    def fma(self, left: Any, right: Any, addend: Any) -> Any:
        return call(self.builder, f"llvm.fma.v{left.type.count}f32", left.type, left, right, addend)

    def magnitude(self, value: Any) -> Any:
        return call(self.builder, f"llvm.fabs.v{value.type.count}f32", value.type, value)

    def shuffle(self, left: Any, right: Any, lanes: Iterable[int]) -> Any:
        """Pick lanes from two vectors. The lanes of `left` are numbered first, and then those of `right`."""
        return self.builder.shuffle_vector(left, right, integers(list(lanes)))

    def repeat(self, scalar: Any, lanes: int) -> Any:
        single = self.builder.insert_element(ir.VectorType(scalar.type, lanes)(ir.Undefined), scalar, INT32(0))
        return self.shuffle(single, single, [0] * lanes)

    def polynomial(self, argument: Any, coefficients: Sequence[float]) -> Any:
        """Evaluate a polynomial by Horner's rule. The highest power's coefficient comes first."""
        value, *rest = (floats([coefficient] * argument.type.count) for coefficient in coefficients)
        for coefficient in rest:
            value = self.fma(value, argument, coefficient)
        return value

    def totals(self, vectors: Sequence[Any]) -> Any:
        """Sum each vector, and return the sums as one vector whose lane k belongs to vectors[k].

        The order of addition is fixed: a tree that first adds the lanes that are half a vector apart. The result has as
        many lanes as there are vectors. Pass None for a lane whose sum is not needed.
        """
        lanes = len(vectors)
        while vectors[0].type.count > lanes:
            vectors = [None if vector is None else self._halve(vector) for vector in vectors]
        while half := len(vectors) // 2:
            kept = [lane + lanes if lane & half else lane for lane in range(lanes)]
            crossed = [(lane + half) if not lane & half else lanes + lane - half for lane in range(lanes)]
            pairs = [(low, low if high is None else high) for low, high in zip(vectors, vectors[half:], strict=False)]
            vectors = [
                None
                if low is None
                else self.builder.fadd(self.shuffle(low, high, kept), self.shuffle(low, high, crossed))
                for low, high in pairs
            ]
        return vectors[0]

    def _halve(self, vector: Any) -> Any:
        half = vector.type.count // 2
        low, high = (self.shuffle(vector, vector, range(first, first + half)) for first in (0, half))
        return self.builder.fadd(low, high)

    def branch_on(self, condition: Any, body: Callable[[bool], None]) -> None:
        """Branch on `condition`, and generate `body(True)` in one branch and `body(False)` in the other."""
        with self.builder.if_else(condition) as branches:
            for branch, value in zip(branches, (True, False), strict=True):
                with branch:
                    body(value)

    def loop(
        self, stop: Any, stride: int, body: Callable[..., Sequence[Any]], carried: Sequence[Any] = ()
    ) -> list[Any]:
        """For index = 0, stride, … below `stop`, and at least once: carried = body(index, *carried)."""
        builder = self.builder
        entry, inside, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(inside)
        builder.position_at_end(inside)
        initial = [INT64(0), *carried]
        variables = [builder.phi(value.type) for value in initial]
        results = list(body(*variables))
        following = builder.add(variables[0], INT64(stride))
        for variable, first, later in zip(variables, initial, [following, *results], strict=True):
            variable.add_incoming(first, entry)
            variable.add_incoming(later, builder.block)
        branch = builder.cbranch(builder.icmp_signed("<", following, stop), inside, after)
        branch.set_metadata("llvm.loop", self._never_unroll())
        builder.position_at_end(after)
        return results

    def _never_unroll(self) -> Any:
        module = self.builder.module
        hint = module.add_metadata(["llvm.loop.unroll.disable"])
        # LLVM wants a loop's description to begin with a reference to itself.
        description = ir.MDValue(module, [], name=str(len(module.metadata)))
        description.operands = (description, hint)
        return description
