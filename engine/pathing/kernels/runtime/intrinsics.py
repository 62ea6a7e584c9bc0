"""Operations that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

POTENTIALS = 16  # int32 values in a cache line


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a nonzero integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def highest_bit(_: Any, word: Any) -> Any:
    """The position of the highest set bit of a nonzero integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(arguments[0], cgutils.true_bit))

    return types.int64(types.int64), emit


@intrinsic
def farthest_outside(_: Any, values: Any, lows: Any, highs: Any) -> Any:
    """The greatest of `lows - values` and `values - highs`, in vector code. Each is a row of POTENTIALS int32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), POTENTIALS)
        rows = [
            context.make_array(kind)(context, builder, row) for kind, row in zip(signature.args, arguments, strict=True)
        ]
        value, low, high = (builder.load(builder.bitcast(row.data, vector.as_pointer()), align=4) for row in rows)
        below, above = builder.sub(low, value), builder.sub(value, high)
        outside = builder.select(builder.icmp_signed(">", below, above), below, above)
        greatest = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), [vector]), f"llvm.vector.reduce.smax.v{POTENTIALS}i32"
        )
        return builder.call(greatest, [outside])

    return types.int32(values, lows, highs), emit


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start to load a row of a contiguous array into the cache. A row that is out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = context.make_array(signature.args[0])(context, builder, arguments[0])
        stride = builder.extract_value(rows.strides, 0) if array.ndim > 1 else cgutils.intp_t(itemsize(context))
        address = builder.gep(builder.bitcast(rows.data, cgutils.voidptr_t), [builder.mul(arguments[1], stride)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        for_reading, into_every_level, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, into_every_level, as_data])

    def itemsize(context: Any) -> int:
        return context.get_abi_sizeof(context.get_data_type(array.dtype))

    return types.void(array, types.int64), emit


@intrinsic
def call_at(_: Any, address: Any, like: Any, arguments: Any) -> Any:
    """Call the kernel at an address from `address_of`, which takes these arguments and returns a value like `like`.

    A kernel that is called so is not compiled again into its caller. It must take each named tuple as a `Pin`, for
    which the caller may give the tuple or just a pin's address.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds, passed = list(arguments), cgutils.unpack_tuple(builder, values[2])
        function = builder.inttoptr(values[0], context.call_conv.get_function_type(like, kinds).as_pointer())
        status, result = context.call_conv.call_function(builder, function, like, kinds, passed)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return like(types.int64, like, arguments), emit


@intrinsic
def exchange(_: Any, words: Any, value: Any) -> Any:
    """Write the first item of an int64 array and return what it was, as one step that all threads see in order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(words)(context, builder, arguments[0]).data
        return builder.atomic_rmw("xchg", first, arguments[1], "acq_rel")

    return types.int64(words, types.int64), emit


@intrinsic
def address_of_data(_: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, cgutils.intp_t)

    return types.int64(array), emit


@intrinsic
def byte_at(_: Any, address: Any) -> Any:
    """Read a byte of an array that is known only by its address."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], cgutils.voidptr_t))

    return types.uint8(types.int64), emit


@intrinsic
def pinned_at(_: Any, address: Any, like: Any) -> Any:
    """The named tuple that is pinned at an address, and has the same type as `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(like))

    return like(types.int64, like), emit
