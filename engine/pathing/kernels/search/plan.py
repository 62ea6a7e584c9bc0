"""What a search is specialised on, and the steps that both orders of search share."""

from typing import Any, NamedTuple

from ..runtime.compiler import abstract, i64, inline, ix
from .heuristics import estimate
from .landmarks import Landmarks, landmark_bound
from .sources import place
from .workspace import VIA_BITS, Workspace

# Costs that differ only by rounding count as equal. Otherwise equal routes would keep reopening each other's nodes.
CLEARLY_LESS = 1 - 2.0**-46

FOUND, PARTIAL, NO_PATH, START_BLOCKED, GOAL_BLOCKED, TOO_FAR, RUNNING = range(7)


class Plan(NamedTuple):
    """All that the fringe loop is specialised on: an order of search, a source of successors and a heuristic."""

    order: Any  # Banded or Classic
    source: Any  # Steps, Jumps or Edges
    heuristic: Any  # Zero, Octile, BoxDistance or Euclidean
    landmarks: Landmarks
    pieces: Any  # int32 for each node: its connected piece of the map; 0 on walls
    regions: Any  # int32 for each piece: its region
    sealed: bool  # No route leads from one region to another


@abstract
def seed_fringe(order: Any, plan: Plan, ws: Workspace, starts: Any) -> None:
    """Make the fringe out of start nodes whose records are filled in."""
    raise NotImplementedError


@inline
def refile(order: Any, plan: Plan, ws: Workspace) -> None:
    """Put the fringe in order again, after its f values have changed."""


@abstract
def advance(order: Any, plan: Plan, ws: Workspace, budget: int) -> bool:
    """Search on for at most `budget` expansions. True once the search is over."""
    raise NotImplementedError


@inline
def h_of(plan: Plan, ws: Workspace, node: int, x: int, y: int) -> float:
    h = estimate(plan.heuristic, ws, node, x, y)
    return max(h, landmark_bound(plan.landmarks, ws, node)) if plan.landmarks.live else h


@inline
def f_of(plan: Plan, ws: Workspace, node: int) -> float:
    x, y = place(plan.source, node)
    return ws.nodes[ix(node)].g + h_of(plan, ws, node, x, y)


@inline
def set_parent(record: Any, generation: int, parent: int, via: int, g: float) -> None:
    record.g, record.parent, record.marker = g, i64(parent) << VIA_BITS | via, generation
