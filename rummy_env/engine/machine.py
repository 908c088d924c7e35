"""Processor instructions that Python has no words for, written in portable LLVM."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from rummy_env.engine.compiling import OPTIONS


def count(bits: int) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The position of the lowest set bit."""
    return (int(bits) & -int(bits)).bit_length() - 1


@intrinsic
def _ctpop(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _cttz(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


overload(count, jit_options=OPTIONS, strict=False)(lambda bits: lambda bits: _ctpop(bits))
overload(lowest, jit_options=OPTIONS, strict=False)(lambda bits: lambda bits: _cttz(bits))


@intrinsic
def spread(_: Any, row: Any, start: Any, bits: Any) -> Any:
    """Write the low bits of `bits` to `row[start:]` as zeros and ones: 16 floats, or 64 bytes.

    One vector instruction makes either from a bit mask.
    """
    if row.ndim != 1 or row.layout != "C" or row.dtype not in (types.float32, types.boolean, types.int8):
        return None
    width, item = (16, ir.FloatType()) if row.dtype == types.float32 else (64, ir.IntType(8))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(row)(context, builder, args[0])
        if context.enable_boundscheck:
            for index in (args[1], builder.add(args[1], args[1].type(width - 1))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        vector = ir.VectorType(item, width)
        flags = builder.bitcast(
            builder.trunc(args[2], ir.IntType(width)), ir.VectorType(ir.IntType(1), width)
        )
        values = builder.select(flags, vector([item(1)] * width), vector([item(0)] * width))
        builder.store(
            values, builder.bitcast(builder.gep(array.data, [args[1]]), vector.as_pointer()), align=1
        )

    return types.void(row, types.int64, types.int64), generate
