"""Imports point one way, objects keep out of each other's private members, and arithmetic is portable."""

import ast
import graphlib
import re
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
        "kernels/voxels",
        "kernels/surface",
        "kernels/hierarchy",
        "kernels/routing",
        "kernels/jit",
        "kernels/planning",
        "kernels/crowd",
        "kernels/agents",
        "kernels",
    ),
    *(
        "_core",
        "_search",
        "_maps",
        "_queries",
        "_movers",
        "_warm.py",
        "jit.py",
        "formats",
        "__init__.py",
        "_shipping",
        "_cli",
    ),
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


def intrusions(tree):
    return [ast.unparse(node) for node in ast.walk(tree) if is_intrusion(node)]


def test_private_members_of_other_objects_are_seldom_used():
    """`kernels/runtime` is left out, because using Numba's is its job."""
    assert intrusions(ast.parse("self._a, other._b, other.c, other._replace()")) == ["other._b"]
    uses = [use for file, tree in MODULES.items() if layer_of(file) > 0 for use in intrusions(tree)]
    assert len(uses) <= 20, uses


UNPORTABLE = re.compile(
    r"(np|math)\.((a|arc)?(sin|cos|tan)[h2]?|exp[m12]*|log[0-9p]*|pow(er)?|cbrt|angle|hypot|dist|dot|matmul|einsum"
    r"|(arg)?partition|linalg\.(?!norm)\w+)"
)


def unportable(tree):
    """What may give other bits on another machine. An unstable `argsort` may put equal items in any order."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and UNPORTABLE.fullmatch(ast.unparse(node)):
            yield ast.unparse(node)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "argsort":
            yield from ["argsort"] * ("kind='stable'" not in map(ast.unparse, node.keywords))


def test_no_result_rests_on_arithmetic_that_varies_by_machine():
    """`_core/portable.py` has what to use instead. The command's pictures are free to vary."""
    sample = "np.arctan2(y, x), math.exp(x), np.sqrt(x), a.argsort(), np.argsort(a, kind='stable')"
    assert sorted(unportable(ast.parse(sample))) == ["argsort", "math.exp", "np.arctan2"]
    ours = {file: tree for file, tree in MODULES.items() if file != ROOT / "_cli/picture.py"}
    assert [(file, use) for file, tree in ours.items() for use in unportable(tree)] == []
