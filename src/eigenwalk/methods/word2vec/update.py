"""The arithmetic of training: one gradient step on a few context rows X and up to eight output rows Y.

    G = rate · weight · (label − σ(X Yᵀ)), or 0 where a score is beyond ±6, as in gensim
    simultaneous:  X, Y = X + G Y, Y + Gᵀ X
    sequential:    x, Y = x + g Y, Y + gᵀ x   for each row x of X and g of G

In a sequential update, each x sees the changes that the rows before it made to Y, as in word2vec, and the vectors get
the same norms as gensim's. Simultaneous updates give norms that are a fifth to a third smaller, but the contexts cannot
amplify one another's growth.

The block shapes are chosen to fit the processor's registers. They do not affect the order of any sum, so every
processor gives the same result.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from numba import types

from eigenwalk.kernels.compile import instruction
from eigenwalk.kernels.machine import INT32, INT64, emit_prefetch
from eigenwalk.kernels.vectors import VectorCode, floats, integers

LANES = 16
"""The SIMD width. Rows are padded with zeros to a multiple of it, and a dot product is this many interleaved sums."""
OUTPUTS, WIDE_OUTPUTS = 6, 8
"""The number of output rows in a normal step and in a wide one. A step is wide if its seventh output is in use."""
GRADIENTS = 8
"""Floats that G takes per context."""
FLAGS = WIDE_OUTPUTS
"""The column of a step in which bit k marks output k as a positive example, and bit 8 + k as in use."""
SATURATION = 6.0


@instruction
def update(
    _: Any, table: Any, workspace: Any, count: Any, step: Any, rate: Any, sequential: Any, ahead: Any, row: Any
) -> Any:
    """Train the workspace's first `count` contexts against the outputs of `step`.

    Meanwhile, it prefetches the outputs of the later step `ahead`, and the table's row number `row`.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def array(kind: Any, value: Any) -> Any:
            return context.make_array(kind)(context, builder, value)

        table, step, ahead = (array(signature.args[at], values[at]) for at in (0, 3, 6))
        contexts, weights, buffer = (array(workspace[at], builder.extract_value(values[1], at)).data for at in range(3))
        avx512 = "+avx512f" in context.codegen().magic_tuple()[2]
        flags = VectorCode(builder).scalar(step.data, FLAGS)
        is_wide = builder.trunc(builder.lshr(flags, INT32(8 + OUTPUTS)), values[5].type)

        def train(wide: bool) -> None:
            slots = WIDE_OUTPUTS if wide else OUTPUTS
            code = _Update(builder, table, contexts, values[2], step.data, slots, buffer)
            code.score(*((2, slots) if avx512 else (1, slots // 2 if wide else slots)))
            code.differentiate(flags, weights, values[4])
            descend = partial(code.descend, [*code.rows_of(ahead.data), code.row(values[7])])
            # Taking two cache lines at a time halves how often the loop over contexts runs, and the processor often
            # mispredicts where that loop ends.
            if avx512:
                paired = builder.icmp_unsigned("==", builder.and_(code.width, INT64(LANES)), INT64(0))
                descend_sequentially = partial(code.branch_on, paired, lambda paired: descend(LANES << paired, True))
                code.branch_on(
                    values[5], lambda sequential: descend_sequentially() if sequential else descend(LANES, False)
                )
            else:
                code.branch_on(values[5], partial(descend, LANES // 2))

        VectorCode(builder).branch_on(is_wide, train)

    return types.void(table, workspace, types.int64, step, types.float32, types.boolean, ahead, types.int64), emit


class _Update(VectorCode):
    def __init__(self, builder: Any, table: Any, contexts: Any, count: Any, step: Any, slots: int, buffer: Any) -> None:
        super().__init__(builder)
        self.table, self.width = table.data, builder.extract_value(table.shape, 1)
        self.contexts, self.count, self.slots, self.buffer = contexts, count, slots, buffer
        self.outputs = self.rows_of(step)

    def row(self, number: Any) -> Any:
        return self.address(self.table, self.builder.mul(self.builder.sext(number, INT64), self.width))

    def rows_of(self, step: Any) -> list[Any]:
        return [self.row(self.scalar(step, slot)) for slot in range(self.slots)]

    def context_row(self, index: Any, further: int = 0) -> Any:
        return self.address(self.table, self.scalar(self.address(self.contexts, index), further))

    def gradients(self, index: Any) -> Any:
        return self.address(self.buffer, self.builder.mul(index, INT64(GRADIENTS)))

    def score(self, together: int, against: int) -> None:
        """Write the scores X Yᵀ into G's buffer, in blocks of `together` contexts by `against` outputs."""

        def products(inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
            def accumulate(column: Any, *sums: Any) -> Sequence[Any]:
                xs, ys = ([self.load(row, column, LANES) for row in rows] for rows in (inputs, outputs))
                pairs = [(x, y) for x in xs for y in ys]
                return [self.fma(x, y, total) for (x, y), total in zip(pairs, sums, strict=True)]

            return self.loop(self.width, LANES, accumulate, [floats([0.0] * LANES)] * together * against)

        def block(index: Any) -> Sequence[Any]:
            inputs = [self.context_row(index, further) for further in range(together)]
            groups = [products(inputs, self.outputs[at : at + against]) for at in range(0, self.slots, against)]
            sums = (total for group in groups for total in group)
            spaced = [next(sums) if lane % GRADIENTS < self.slots else None for lane in range(together * GRADIENTS)]
            self.store(self.gradients(index), 0, self.totals(spaced))
            return ()

        self.loop(self.count, together, block)

    def differentiate(self, flags: Any, weights: Any, rate: Any) -> None:
        """Turn the scores into G, two contexts at a time."""
        builder, zeros = self.builder, floats([0.0] * LANES)

        def flagged(shift: int) -> Any:
            bits = integers([1 << shift + lane % GRADIENTS for lane in range(LANES)])
            return builder.icmp_unsigned("==", builder.and_(self.repeat(flags, LANES), bits), bits)

        centred_labels = builder.select(flagged(0), floats([0.5] * LANES), floats([-0.5] * LANES))
        rates = builder.select(flagged(8), self.repeat(rate, LANES), zeros)

        def pair(index: Any) -> Sequence[Any]:
            scores, both = self.load(self.gradients(index), 0, LANES), self.load(weights, index, 2)
            steps = builder.fmul(rates, self.shuffle(both, both, [lane // GRADIENTS for lane in range(LANES)]))
            errors = builder.fsub(centred_labels, self.centred_sigmoid(scores))
            responsive = builder.fcmp_ordered("<", self.magnitude(scores), floats([SATURATION] * LANES))
            self.store(self.gradients(index), 0, builder.select(responsive, builder.fmul(steps, errors), zeros))
            return ()

        self.loop(self.count, 2, pair)

    def centred_sigmoid(self, scores: Any) -> Any:
        """σ − ½ to within 10⁻⁶, from the continued fraction of tanh, so that results depend on no maths library."""
        squares = self.builder.fmul(scores, scores)
        above = self.builder.fmul(scores, self.polynomial(squares, [1, 1512, 277200, 8648640]))
        return self.builder.fdiv(above, self.polynomial(squares, [112, 50400, 3991680, 34594560]))

    def descend(self, upcoming: Sequence[Any], lanes: int, sequential: bool) -> None:
        """Apply G to X and Y. Y's change is added to the table, so an output that occurs twice gets both updates."""

        def columns(column: Any) -> Sequence[Any]:
            for row in upcoming:
                for line in range(0, lanes, LANES):
                    emit_prefetch(self.builder, self.address(self.address(row, column), line))
            before = [self.load(row, column, lanes) for row in self.outputs]

            def one_context(index: Any, *ys: Any) -> Sequence[Any]:
                row, gradients = self.context_row(index), self.gradients(index)
                moved_x = x = self.load(row, column, lanes)
                moved_ys = []
                for slot, y in enumerate(ys):
                    gradient = self.repeat(self.scalar(gradients, slot), lanes)
                    moved_x = self.fma(gradient, y if sequential else before[slot], moved_x)
                    moved_ys.append(self.fma(gradient, x, y))
                self.store(row, column, moved_x)
                return moved_ys

            for row, old, new in zip(self.outputs, before, self.loop(self.count, 1, one_context, before), strict=True):
                self.store(row, column, self.builder.fadd(self.load(row, column, lanes), self.builder.fsub(new, old)))
            return ()

        self.loop(self.width, lanes, columns)
