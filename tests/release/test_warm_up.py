"""Once a part is warm, none of its calls compiles or loads a kernel."""

import threading

import pytest

from engine.pathing import warm_up

from .programs import run_program

WATCHED = """
import sys
from numba.core.dispatcher import Dispatcher
from engine.pathing import warm_up

def forms():
    modules = [module for name, module in sys.modules.items() if name.startswith("engine.pathing.kernels")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    return {{(kernel.__name__, form) for kernel in kernels for form in kernel.signatures}}

warm_up({parts})
before = forms()
from tests.release.uses import {use}
{use}()
print(sorted({{name for name, _ in forms() - before}}), *{{name for name, _ in before}})
"""


@pytest.mark.slow
@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("parts", "use", "has", "lacks"),
    [
        ("", "use_everything", "tick", ""),
        ("'grid'", "use_grids", "absorb", "tick"),
        ("'graph'", "use_graphs", "dissect", "build_jumps"),
        ("'crowd'", "use_crowds", "tick", "dissect"),
        ("'mesh'", "use_meshes", "travel", "build_jumps"),
        ("'agents', 'mesh'", "use_agents", "gather_walls", "dissect"),
        ("'voxels'", "use_voxels", "paste_box", "build_jumps"),
    ],
)
def test_nothing_is_compiled_or_loaded_after_warm_up(parts, use, has, lacks):
    late, *warm = run_program(WATCHED.format(parts=parts, use=use)).replace(", ", ",").split()
    assert late == "[]" and has in warm and lacks not in warm


def test_progress_moves_on_the_callers_thread():
    calls = []
    warm_up("graph", "graph", progress=lambda done, total: calls.append((done, total, threading.get_ident())))
    assert len(calls) > 3 and calls == [(done, len(calls) - 1, threading.get_ident()) for done in range(len(calls))]


def test_bad_arguments_are_named():
    with pytest.raises(
        ValueError, match="a part must be one of 'grid', 'graph', 'crowd', 'mesh', 'agents', 'voxels', not 'grids'"
    ):
        warm_up("grids")
    with pytest.raises(TypeError, match="progress must be a function"):
        warm_up(progress=True)
