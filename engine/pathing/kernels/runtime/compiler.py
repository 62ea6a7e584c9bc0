"""The decorators that make kernels and their helpers, and the ways to call a kernel."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba._dispatcher import compute_fingerprint
from numba.core import imputils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing import templates

from .bundles import by_reference
from .cache import cache_for
from .pins import Pin, copy_to
from .pipeline import OPTIONS, KernelCompiler, compile_helper

Function = Callable[..., Any]

# Kernels compute with signed integers and index with `ix(i)`. A signed index pays for a test of its sign, and
# arithmetic that mixes the two kinds turns to floats.
ix: Any = np.uint64
i64: Any = np.int64

_BODIES: dict[Function, dict[type, Function]] = {}


_BUNDLES: dict[str, type] = {}


def _claim_names(kinds: Any) -> None:
    """Raise `TypeError` if one of these named tuples has the same name as another class that kernels take.

    Machine code and cache files are named after a tuple's bare class name and its fields' types. Two classes that had
    those in common would run each other's code.
    """
    for kind in (getattr(each, "bundle", each) for each in kinds):
        if isinstance(kind, types.BaseNamedTuple):
            bundle = kind.instance_class
            if (other := _BUNDLES.setdefault(bundle.__name__, bundle)) is not bundle:
                raise TypeError(f"kernels cannot tell {bundle} from {other}; rename one of them")
            _claim_names(kind)


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """Set `NUMBA_DISABLE_JIT` aside. Kernels cannot run as Python, and Numba needs its JIT to compile them."""
    was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = was_disabled


class _Kernel(CPUDispatcher):
    """Numba's dispatcher, made to check the names of tuples and to compile even when the JIT is disabled."""

    def compile(self, kinds: Any) -> Any:
        _claim_names(kinds)
        with global_compiler_lock, _jit_enabled():
            return super().compile(kinds)


def kernel(function: Function, *, is_linkable: bool = False) -> Any:
    """Make a function a kernel, which Python calls. It is cached on disk, releases the GIL and allocates nothing."""
    dispatcher = _Kernel(function, targetoptions={**OPTIONS, "nogil": True}, pipeline_class=KernelCompiler)
    dispatcher._cache = cache_for(function, is_linkable)
    return dispatcher


def exported(function: Function) -> Any:
    """Make a kernel that users' compiled functions can call too.

    Any other kernel would be an empty stub to them, once it is cached.
    """
    return kernel(function, is_linkable=True)


def _declare(function: Function, *, inlined: bool, is_abstract: bool = False) -> Any:
    hints = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    bodies = _BODIES[function] = {}

    def compiled(kinds: tuple[Any, ...]) -> Any:
        # Numba would compile it again for each constant, and for each width of integer.
        kinds = tuple(
            types.int64 if hint is int and isinstance(kind, types.Integer) else by_reference(types.unliteral(kind))
            for hint, kind in zip(hints, kinds, strict=True)
        )
        body = bodies.get(getattr(kinds[0], "instance_class", object), function)
        if is_abstract and body is function:
            raise TypeError(f"{function.__name__} is not implemented for {kinds[0]}")
        return compile_helper(body, kinds, inlined)

    class Template(templates.AbstractTemplate):
        """Tells Numba the helper's signature for each call, by compiling the helper for those arguments."""

        key = staticmethod(function)

        def generic(self, kinds: tuple[Any, ...], keywords: Any) -> Any:
            return compiled(kinds).signature

    @imputils.lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        helper = compiled(signature.args)
        context.add_linking_libs([helper.library])
        return imputils.user_function(helper.fndesc, ())(context, builder, signature, arguments)

    templates.builtin_registry.register_global(function, types.Function(Template))
    return function


def inline(function: Function) -> Any:
    """Make a helper that only compiled code calls, and that is always inlined. An `int` parameter is an int64."""
    return _declare(function, inlined=True)


def subroutine(function: Function) -> Any:
    """Make a helper that is large and outside any inner loop. LLVM may keep one copy of it for all its callers."""
    return _declare(function, inlined=False)


def abstract(function: Function) -> Any:
    """Make a helper that has only the bodies that `implements` gives it."""
    return _declare(function, inlined=True, is_abstract=True)


def implements(helper: Function, *bundles: type) -> Callable[[Function], Function]:
    """Make a function the body of `helper` for calls whose first argument is one of these named tuples.

    The choice is made at compile time.
    """

    def register(body: Function) -> Function:
        _BODIES[helper].update(dict.fromkeys(bundles, body))
        return body

    return register


def _kinds_of(arguments: tuple[object, ...]) -> tuple[Any, ...]:
    return tuple(numba.typeof(argument) for argument in arguments)


def _unpinned(argument: Any) -> Any:
    return (argument.bundle,) if isinstance(argument, Pin) else argument


def entry_point(dispatcher: Any, *arguments: object) -> Function:
    """The machine code of a kernel for arguments like these.

    Calling it skips dispatch, and so every type check, unless Numba is checking bounds.
    """
    kinds = _kinds_of(arguments)
    unchecked = dispatcher.compile(kinds)
    if not numba.config.BOUNDSCHECK:
        return unchecked

    passed: set[bytes] = set()  # Working out types is slow, so it is done once for each fingerprint of them.

    def checked(*given: Any) -> Any:
        if (fingerprint := compute_fingerprint(tuple(map(_unpinned, given)))) not in passed:
            if _kinds_of(given) != kinds:
                raise TypeError(f"{dispatcher.__name__} was compiled for {kinds}, but was given {_kinds_of(given)}")
            passed.add(fingerprint)
        return unchecked(*given)

    return checked


def address_of(dispatcher: Any, *arguments: object) -> int:
    """The address of a kernel's machine code for arguments like these, for kernels to call by `intrinsics.call_at`."""
    kinds = _kinds_of(arguments)
    dispatcher.compile(kinds)
    compiled = dispatcher.overloads[kinds]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@kernel
def store_bundle(bundle: Any, memory: Any) -> int:
    """The kernel that makes a `Pin`."""
    return copy_to(memory, bundle)
