"""A typing context that remembers its answers.

Numba works out what `a + b` or `array[i]` means by trying dozens of templates, and does so several times for each
occurrence. Kernels ask about the same few types throughout.
"""

import functools
from typing import Any

from numba import types
from numba.core import typing
from numba.core.registry import cpu_target
from numba.extending import models, register_model


class _Function(types.Function):
    """A function's type that remembers the signature that it chose for each set of argument types."""

    def get_call_type(self, context: Any, kinds: Any, keywords: Any) -> Any:
        known = self.__dict__.setdefault("known", {})
        key = (*kinds, *dict(keywords).items())
        if key not in known:
            known[key] = super().get_call_type(context, kinds, keywords)
        return known[key]


register_model(_Function)(models.OpaqueModel)


class _Context(typing.Context):
    """Numba's typing context, with a cache in front of its lookups of functions and operators."""

    def resolve_value_type(self, value: Any) -> Any:
        kind = super().resolve_value_type(value)
        return _remembering(kind) if type(kind) is types.Function else kind

    def _resolve_builtin_function_type(self, function: Any, kinds: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, types.Type) or not all(isinstance(kind, types.Type) for kind in kinds):
            return super()._resolve_builtin_function_type(function, kinds, keywords)
        return _builtin_signature(function, tuple(kinds))


@functools.cache
def _remembering(kind: Any) -> Any:
    return _Function(kind.templates)


@functools.cache
def _builtin_signature(function: Any, kinds: tuple[Any, ...]) -> Any:
    return cpu_target.typing_context._resolve_builtin_function_type(function, kinds, {})


@functools.cache
def typing_context() -> Any:
    """A typing context of our own.

    It shares all its state with Numba's own, which other users of Numba go on using unchanged.
    """
    context = object.__new__(_Context)
    context.__dict__ = cpu_target.typing_context.__dict__
    return context
