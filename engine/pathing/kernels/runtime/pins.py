"""Named tuples that are copied to memory once, and are then passed from Python as one address.

Unpacking the dozens of arrays in a plan and a workspace at every call would take longer than a short search.
"""

from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, lower_cast, register_model, typeof_impl, unbox

from .bundles import Reference, ReferenceModel

PIN_WORDS = 384  # Room for the largest tuple


class Pin(int):
    """The address of a copy of a named tuple. It keeps the copy, and the tuple's arrays, alive."""

    bundle: Any
    memory: Any


class Pinned(Reference):
    """The type of a `Pin`. Unlike a helper, a kernel is stored, so its name must say what the tuple holds."""

    def __init__(self, bundle: Any) -> None:
        super().__init__(bundle)
        self.name = f"pinned {bundle}"

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Pinned", (self.bundle,)


register_model(Pinned)(ReferenceModel)


@typeof_impl.register(Pin)
def _type_of(pin: Pin, context: Any) -> Pinned:
    return Pinned(numba.typeof(pin.bundle))


@unbox(Pinned)
def _unbox(kind: Pinned, pin: Any, c: Any) -> Any:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(pin), c.context.get_value_type(kind)))


@lower_cast(Pinned, Reference)
def _as_reference(context: Any, builder: Any, source: Any, target: Any, address: Any) -> Any:
    return address


@intrinsic
def copy_to(_: Any, memory: Any, bundle: Any) -> Any:
    """Copy a tuple into an array of PIN_WORDS, and return the copy's address."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.get_abi_sizeof(context.get_value_type(bundle.bundle)) > 8 * PIN_WORDS:
            raise TypeError(f"{bundle} is too big to pin")
        data = context.make_array(memory)(context, builder, arguments[0]).data
        builder.store(builder.load(arguments[1]), builder.bitcast(data, arguments[1].type))
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.int64(memory, bundle), emit
