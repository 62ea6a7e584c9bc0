"""Named tuples, passed between compiled functions by address.

Numba spreads a tuple into one argument for each scalar in it, which for a plan and a workspace is over a hundred at
every call. Generating that code and optimising it away again would be most of the time that compiling takes.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_cast, lower_getattr_generic, models, register_model


class Reference(types.Type):
    """The address of a named tuple, whose fields can be read by name. It must not outlive the function that took it."""

    def __init__(self, bundle: Any) -> None:
        self.bundle = bundle
        self.instance_class = bundle.instance_class
        super().__init__(f"&{bundle}")

    @property
    def key(self) -> Any:
        return self.bundle

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.instance_class.__name__, ()

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if getattr(other, "bundle", other) == self.bundle else None


def by_reference(kind: Any) -> Any:
    bundle = getattr(kind, "bundle", kind)
    return Reference(bundle) if isinstance(bundle, types.BaseNamedTuple) else kind


@register_model(Reference)
class ReferenceModel(models.PrimitiveModel):
    """How LLVM holds a `Reference`: as a pointer to the tuple."""

    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.bundle).get_value_type().as_pointer())

    def from_argument(self, builder: Any, value: Any) -> Any:
        """Mark the pointer as unaliased, so that fields need not be read again after each write to an array.

        That is safe because nothing writes to the tuple itself.
        """
        if "alwaysinline" not in builder.function.attributes:
            value.add_attribute("noalias")
            value.attributes.dereferenceable = cpu_target.target_context.get_abi_sizeof(value.type.pointee)
        return value


@infer_getattr
class _Fields(AttributeTemplate):
    """Tells Numba the type of each field that is read through a `Reference`."""

    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        fields = kind.bundle.fields
        return by_reference(kind.bundle[fields.index(name)]) if name in fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    index = kind.bundle.fields.index(name)
    field = cgutils.gep_inbounds(builder, address, 0, index)
    return field if isinstance(kind.bundle[index], types.BaseNamedTuple) else builder.load(field)


@lower_cast(types.BaseNamedTuple, Reference)
def _take_address(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    with builder.goto_entry_block():
        address = builder.alloca(value.type)
    builder.store(value, address)
    return address
