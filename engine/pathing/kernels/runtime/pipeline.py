"""From Python functions to machine code, with one pass of the optimiser for each kernel.

Left to itself, Numba optimises every helper and generates its machine code, and then does both again in each caller.
Here a helper stops at LLVM's intermediate form, and is linked into the kernels that use it.
"""

import functools
import gc
import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from .bundles import Reference, by_reference
from .typing_cache import typing_context

# Reference counting of arrays makes a helper in an inner loop 2 to 5 times slower. `_nrt` is Numba's private switch
# for it; without it a function cannot allocate.
UNCOUNTED = {"_nrt": False}
OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, **UNCOUNTED}

# What plain loops and calls need. Kernels have no closures, `with` blocks or array expressions.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _HelperLibrary(codegen.JITCodeLibrary):
    """A function's code, not yet linked with what it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        builder, passes = self._codegen._pass_builder(), llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, builder)

    def finalize(self) -> None:
        self._finalized = True


def _callees_first(caller: Any, found: dict[Any, None]) -> dict[Any, None]:
    """List the libraries that one needs, callees first.

    LLVM links a helper only if it is called already, so they are linked in the reverse of this order.
    """
    for library in caller._linking_libraries:
        if library not in found:
            if isinstance(library, _HelperLibrary):
                _callees_first(library, found)
            found[library] = None
    return found


class _KernelLibrary(_HelperLibrary):
    """A kernel's code, which is linked with all its helpers and then optimised once."""

    def finalize(self) -> None:
        module = self._final_module
        exported = {function.name for function in module.functions if not function.is_declaration}
        for library in reversed(_callees_first(self, {})):
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.name not in exported:
                function.linkage = "internal"
        builder = self._codegen._pass_builder(opt=2)  # Level 3 takes longer, and makes the search by cells slower.
        builder.getModulePassManager().run(module, builder)
        module.verify()
        self._finalize_final_module()


class _Compiler(compiler.CompilerBase):
    """Numba's compiler with only the passes in `_PASSES`, and a typing context that remembers its answers."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.typingctx = self.state.targetctx.typing_context = typing_context()

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("kernels")
        for step in _PASSES:
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class KernelCompiler(_Compiler):
    """The compiler for kernels, which reads their named tuples by reference and links in their helpers."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.library = _KernelLibrary(state.targetctx.codegen(), function.__name__)
        state.library.enable_object_caching()
        kinds = zip(inspect.signature(function).parameters, map(by_reference, state.args), strict=True)
        state.locals = {name: kind for name, kind in kinds if isinstance(kind, Reference)}
        was_collecting = gc.isenabled()
        gc.disable()  # Compiling makes millions of objects, nearly all of which live until it is over.
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


@functools.cache
def compile_helper(function: Callable[..., Any], kinds: tuple[Any, ...], inlined: bool) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {**OPTIONS, "forceinline": inlined, "no_cpython_wrapper": True})
    flags.no_compile = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _HelperLibrary(target.codegen(), function.__name__)
    return compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library, _Compiler)
