"""Vectors of WIDTH numbers, as values that kernels can hold in variables.

LLVM leaves a min-plus loop scalar in every plain form. It splits these into whatever registers the processor has.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16


class _Vector(types.Type):
    """The Numba type of a vector of WIDTH items."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"vector({dtype})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    """How LLVM holds a `_Vector`: as one of its own vectors."""

    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), WIDTH))


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(WIDTH - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), context.get_value_type(_Vector(kind.dtype)).as_pointer())


def _is_less(builder: Any, kind: Any, one: Any, other: Any) -> Any:
    compare = builder.fcmp_ordered if isinstance(kind.dtype, types.Float) else builder.icmp_signed
    return compare("<", one, other)


def _repeated(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """A vector as it is, or a vector whose every item is the given number."""
    if isinstance(source, _Vector):
        return value
    blank = context.get_value_type(target)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, source, target.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, WIDTH)(None))


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Read a vector: the WIDTH items of a contiguous array from `at` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=1)

    return _Vector(array.dtype)(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    """Write a vector, or one number WIDTH times."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _repeated(context, builder, arguments[2], value, _Vector(array.dtype))
        builder.store(vector, _address(context, builder, array, *arguments[:2]), align=1)

    return types.void(array, types.int64, value), emit


@intrinsic
def plus(_: Any, vector: Any, other: Any) -> Any:
    """The sum of a vector and either another vector or a number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        add = builder.fadd if isinstance(vector.dtype, types.Float) else builder.add
        return add(arguments[0], _repeated(context, builder, arguments[1], other, vector))

    return vector(vector, other), emit


@intrinsic
def minus(_: Any, vector: Any, other: Any) -> Any:
    """The difference of two vectors of floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fsub(*arguments)

    return vector(vector, other), emit


@intrinsic
def hypot(_: Any, xs: Any, ys: Any) -> Any:
    """The root of the sum of the squares of two vectors of float64, item by item."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        squares = builder.fadd(*(builder.fmul(each, each) for each in arguments))
        kind = ir.FunctionType(squares.type, [squares.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64"), [squares])

    return xs(xs, ys), emit


@intrinsic
def where_less(_: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    """The vector of `then if one < other else otherwise`, item by item. `then` may be a number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = _repeated(context, builder, arguments[2], then, otherwise)
        return builder.select(_is_less(builder, one, *arguments[:2]), chosen, arguments[3])

    return otherwise(one, other, then, otherwise), emit


@intrinsic
def lesser(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(_is_less(builder, one, *arguments), *arguments)

    return one(one, other), emit


@intrinsic
def any_less(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(_is_less(builder, one, *arguments), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(one, other), emit


@intrinsic
def least(_: Any, vector: Any) -> Any:
    """The least item of a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, half = arguments[0], WIDTH
        while half := half // 2:
            partners = ir.VectorType(cgutils.int32_t, WIDTH)([item ^ half for item in range(WIDTH)])
            other = builder.shuffle_vector(value, value, partners)
            value = builder.select(_is_less(builder, vector, value, other), value, other)
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), emit


@intrinsic
def as_item(_: Any, array: Any, value: Any) -> Any:
    """A number as a float64 or an int64, whichever is like the items of an array."""
    kind = types.float64 if isinstance(array.dtype, types.Float) else types.int64

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[1], value, kind)

    return kind(array, value), emit
