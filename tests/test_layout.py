"""Imports point one way, and objects keep out of each other's private members."""

import ast
import graphlib
from pathlib import Path

import engine.pathing

ROOT = Path(engine.pathing.__file__).parent
MODULES = {file: ast.parse(file.read_text("utf-8")) for file in sorted(ROOT.rglob("*.py"))}

# A package may import only from those before it.
LAYERS = [
    *(
        "kernels/runtime",
        "kernels/search",
        "kernels/grid",
        "kernels/graph",
        "kernels/mesh",
        "kernels/hierarchy",
        "kernels/crowd",
        "kernels/agents",
        "kernels",
    ),
    *("_core", "_search", "_maps", "_queries", "_movers", "_warm.py", "formats", "__init__.py", "_shipping", "_cli"),
]


def layer_of(file):
    (layer, *_) = [index for index, name in enumerate(LAYERS) if file.is_relative_to(ROOT / name)]
    return layer


def imports_of(file):
    for node in ast.walk(MODULES[file]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                candidates = (base / f"{alias.name}.py", base.with_suffix(".py"), base / "__init__.py")
                yield next(filter(MODULES.__contains__, candidates))


def test_no_package_imports_from_a_later_one():
    upward = [(file, other) for file in MODULES for other in imports_of(file) if layer_of(other) > layer_of(file)]
    assert upward == []


def test_no_modules_import_each_other_even_for_types():
    order = list(graphlib.TopologicalSorter({file: set(imports_of(file)) for file in MODULES}).static_order())
    assert order.index(ROOT / "_search/lease.py") < order.index(ROOT / "_maps/base.py")


def is_intrusion(node):
    if not isinstance(node, ast.Attribute) or not node.attr.startswith("_") or node.attr.startswith("__"):
        return False
    is_own = ast.unparse(node.value) in ("self", "cls", "super()")
    return not is_own and node.attr not in ("_replace", "_fields", "_make")


def test_private_members_of_other_objects_are_seldom_used():
    """`kernels/runtime` is left out, because using Numba's is its job."""
    ours = [tree for file, tree in MODULES.items() if layer_of(file) > 0]
    uses = [ast.unparse(node) for tree in ours for node in ast.walk(tree) if is_intrusion(node)]
    assert 0 < len(uses) <= 20, uses
