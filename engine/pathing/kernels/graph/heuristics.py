"""The heuristic of a graph whose nodes have positions."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import implements, ix
from ..search.heuristics import aim, estimate
from ..search.workspace import Workspace

_MOST_GOALS = 9


class Euclidean(NamedTuple):
    """The straight-line distance between positions, times the least cost that any edge has for its length."""

    positions: Any  # float64 (nodes, dimensions)
    scale: float


@implements(aim, Euclidean)
def _note_goals(heuristic: Euclidean, ws: Workspace, goals: Any) -> None:
    """Note each goal's node in one of the workspace's boxes.

    With more than `_MOST_GOALS` goals, one is usually near, and the search does without a heuristic.
    """
    count = len(goals) if len(goals) <= _MOST_GOALS and heuristic.scale > 0 else 0
    for index in range(count):
        ws.boxes[index].u0 = goals[index]
    ws.run[0].boxes = count


@implements(estimate, Euclidean)
def _distance_to_goal(heuristic: Euclidean, ws: Workspace, node: int, x: int, y: int) -> float:
    if ws.run[0].boxes == 0:
        return 0.0
    least = np.inf
    for index in range(ws.run[0].boxes):
        goal, squared = ws.boxes[ix(index)].u0, 0.0
        for axis in range(heuristic.positions.shape[1]):
            apart = heuristic.positions[ix(node), ix(axis)] - heuristic.positions[ix(goal), ix(axis)]
            squared += apart * apart
        least = min(least, squared)
    return np.sqrt(least) * heuristic.scale
