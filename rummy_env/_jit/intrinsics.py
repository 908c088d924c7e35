"""Bit counts, vector stores, prefetches, atomic adds and scratch memory, written in portable LLVM."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from rummy_env._jit.compiling import compiled

CACHE_LINE = 64


def count(bits: int) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The position of the lowest set bit."""
    return (int(bits) & -int(bits)).bit_length() - 1


def bit_length(bits: int) -> int:
    """One more than the position of the highest set bit, or 0."""
    return int(bits).bit_length()


@type_callable(bit_length)
@type_callable(count)
@type_callable(lowest)
def _of_bits(_: Any) -> Any:
    return lambda bits: types.int64(types.int64)


lower_builtin(count, types.int64)(lambda context, builder, signature, args: builder.ctpop(args[0]))
lower_builtin(lowest, types.int64)(lambda context, builder, _, args: builder.cttz(args[0], cgutils.false_bit))


@lower_builtin(bit_length, types.int64)
def _bit_length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))


@compiled
def nth(bits: int, n: int) -> int:
    """The position of the set bit that has `n` set bits below it: a binary search without branches."""
    position = 0
    for power in range(5, -1, -1):
        further = position + (1 << power)
        position += (count(bits & ~(-1 << further)) <= n) << power
    return position


def float_spreader(positions: Sequence[int]) -> Any:
    """`spread(row, start, bits)`, which writes the bits at these positions, all below 32, as floats."""
    words = ir.VectorType(ir.IntType(32), len(positions))
    floats = ir.VectorType(ir.FloatType(), len(positions))

    @intrinsic
    def spread(_: Any, row: Any, start: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            # Every place of a vector gets a copy of the bits, and tests its own.
            one = builder.insert_element(words(None), builder.trunc(args[2], words.element), words.element(0))
            own = builder.and_(
                builder.shuffle_vector(one, one, words(None)), words([1 << p for p in positions])
            )
            flags = builder.icmp_unsigned("!=", own, words(None))
            _store(
                context, builder, row, args, builder.select(flags, floats([1.0] * floats.count), floats(None))
            )

        return (types.void(row, types.int64, types.int64), generate) if _is_row(row, types.float32) else None

    return spread


@intrinsic
def gather_bits(_: Any, row: Any, start: Any) -> Any:
    """A bit for each of the 16 floats from `row[start]` on, set if it is above a half."""
    floats = ir.VectorType(ir.FloatType(), 16)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, row, args, floats), align=1)
        flags = builder.fcmp_ordered(">", values, floats([0.5] * floats.count))
        return builder.zext(builder.bitcast(flags, ir.IntType(floats.count)), args[1].type)

    return (types.int64(row, types.int64), generate) if _is_row(row, types.float32) else None


@intrinsic
def spread_bytes(_: Any, row: Any, start: Any, bits: Any) -> Any:
    """Write all 64 bits to `row[start:]`, as bytes of zero and one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags, vector = (
            builder.bitcast(args[2], ir.VectorType(ir.IntType(1), 64)),
            ir.VectorType(ir.IntType(8), 64),
        )
        _store(context, builder, row, args, builder.select(flags, vector([1] * 64), vector(None)))

    fits = _is_row(row, types.boolean, types.int8)
    return (types.void(row, types.int64, types.int64), generate) if fits else None


@intrinsic
def copy_bytes(_: Any, target: Any, source: Any) -> Any:
    """`target[:] = source` for two rows of one length, without the overlap test that would allocate."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, origin = (
            context.make_array(row)(context, builder, value)
            for row, value in zip(signature.args, args, strict=True)
        )
        cgutils.raw_memcpy(builder, to.data, origin.data, to.nitems, 1)

    return (
        (types.void(target, source), generate)
        if _is_row(target, types.uint8) and _is_row(source, types.uint8)
        else None
    )


@intrinsic
def copy_record(_: Any, target: Any, source: Any) -> Any:
    """Copy a whole record. An assignment would do it byte by byte, which takes LLVM seconds to compile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(target.size), 1)

    return (types.void(target, source), generate) if target == source else None


def _is_row(row: Any, *dtypes: Any) -> bool:
    return row.ndim == 1 and row.layout == "C" and row.dtype in dtypes


def _store(context: Any, builder: Any, row: Any, args: Any, vector: Any) -> None:
    builder.store(vector, _address(context, builder, row, args, vector.type), align=1)


def _address(context: Any, builder: Any, row: Any, args: Any, vector_type: Any) -> Any:
    """Of the vector that starts at index `args[1]` of the row `args[0]`."""
    array, start = context.make_array(row)(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(vector_type.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), vector_type.as_pointer())


@intrinsic
def prefetch(_: Any, array: Any, row: Any, size: Any) -> Any:
    """Start to bring `size` bytes into the cache, from the start of a row on.

    It is only a hint, which never faults: so the row may lie past the array's end.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fields, int32 = context.make_array(array)(context, builder, args[0]), cgutils.int32_t
        offset = builder.mul(args[1], builder.extract_value(fields.strides, 0))
        start = cgutils.pointer_add(builder, fields.data, offset, cgutils.voidptr_t)
        form = ir.FunctionType(ir.VoidType(), [start.type, int32, int32, int32])
        hint = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        line = args[2].type(CACHE_LINE)
        with cgutils.for_range_slice(builder, line.type(0), args[2], line) as (at, _):
            builder.call(hint, [builder.gep(start, [at]), int32(1), int32(3), int32(1)])  # Data, to write.

    return types.void(array, types.int64, types.int64), generate


@intrinsic
def add_atomically(_: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and give its old value. Earlier writes are seen before it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(counters)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "acq_rel")

    return types.int64(counters, types.int64, types.int64), generate


@intrinsic(prefer_literal=True)
def stack_array(_: Any, like: Any, size: Any) -> Any:
    """Scratch memory of the calling function, and so of its thread: `size` entries of the type of `like`'s.

    `size` must be a constant, and the array must not outlive the function.
    """
    if not isinstance(size, types.IntegerLiteral):
        return None
    array_type = types.Array(like.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entry = context.get_data_type(like.dtype)
        with builder.goto_entry_block():  # Numba's own helper stores an entry, and a large one stalls LLVM.
            data = builder.alloca(entry, size.literal_value)
        data.align, stride = CACHE_LINE, context.get_abi_sizeof(entry)
        length, step = cgutils.intp_t(size.literal_value), cgutils.intp_t(stride)
        array = context.make_array(array_type)(context, builder)
        context.populate_array(array, data=data, shape=[length], strides=[step], itemsize=step, meminfo=None)
        return array._getvalue()

    return array_type(like, size), generate
