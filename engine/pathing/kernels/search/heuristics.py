"""Heuristics: lower bounds on the cost from a node to the nearest goal.

The search reopens nodes, so a heuristic need only be admissible, not consistent.
"""

from typing import Any, NamedTuple

from ..runtime.compiler import abstract, implements, inline
from .workspace import Workspace


class Zero(NamedTuple):
    """The heuristic of a flood, which gives no guidance."""

    estimate: float = 0.0


@inline
def aim(heuristic: Any, ws: Workspace, goals: Any) -> None:
    """Work out, in `ws`, whatever `estimate` needs to know about these goals."""


@abstract
def estimate(heuristic: Any, ws: Workspace, node: int, x: int, y: int) -> float:
    """A lower bound on the cost from a node, which lies at (x, y), to the nearest goal."""
    raise NotImplementedError


@implements(estimate, Zero)
def _no_estimate(heuristic: Zero, ws: Workspace, node: int, x: int, y: int) -> float:
    return 0.0
