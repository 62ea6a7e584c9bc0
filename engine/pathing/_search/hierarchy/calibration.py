"""Deciding which queries the fringe answers sooner than the tree does.

Both answer a few sample queries, and their work is counted, never timed, so that equal maps give equal paths.
"""

import dataclasses
import itertools
import math
import operator
from fractions import Fraction

import numpy as np

from ..._core.checks import MAX_NODES
from ..._core.types import one_node
from ...kernels.hierarchy.query import TREE_CALL, TREE_CELL, TREE_EXPANSION, TREE_WEIGHT
from ...kernels.search.plan import RUNNING
from ..router import Binding, Router
from ..searcher import Outcome, SearchSpec
from ..snapshot import Hierarchy, Snapshot

_TRIPS = 12

_FRINGE_CELL = 2  # Nanoseconds to write a cell of a path, on the scale of the tree's figures

_PROBE_FACTOR = 3  # The fringe is given up for the tree after this many times what the tree takes.
_GRAPH_PROBE_FACTOR = 0.2  # The factor for a graph, where the fringe is tried on every query


def tree_time(outcome: Outcome) -> float:
    """The nanoseconds that a query of the tree takes, as estimated from its counts of work."""
    work = TREE_EXPANSION * outcome.expanded + TREE_WEIGHT * outcome.visited + TREE_CELL * outcome.length
    return TREE_CALL + work


def expansions_in(time: float, snapshot: Snapshot) -> int:
    """How many expansions the fringe search makes in so many nanoseconds."""
    return math.ceil(time / snapshot.expansion_time)


def _sample_pairs(snapshot: Snapshot, by_tree: Binding, searcher: Router) -> list[tuple[int, int]]:
    """Trips across the map, and shorter and shorter parts of each."""
    nodes, pairs = np.flatnonzero(snapshot.pieces), []
    spread = np.arange(1, 2 * _TRIPS + 1) ** 2 * (math.sqrt(5) - 1) / 2 % 1
    for start, goal in nodes[(spread * len(nodes)).astype(int)].reshape(-1, 2).tolist() if len(nodes) else ():
        length = searcher.answer(by_tree, start, goal).length
        while length > 2:
            x, y = searcher.out[length - 1].tolist()
            pairs.append((start, y * snapshot.width + x))
            length = length * 2 // 5
    return pairs


def calibrate(snapshot: Snapshot, hierarchy: Hierarchy) -> tuple[int, int]:
    """Choose a hierarchy's `near` and `probe`: how near a goal is for the fringe to go first, and for how long."""
    searcher, plan = Router(len(snapshot.pieces), snapshot), snapshot.plan("auto")
    climbing = searcher.bind(dataclasses.replace(snapshot, hierarchy=hierarchy._replace(near=-1)), "auto")
    pairs = _sample_pairs(snapshot, climbing, searcher)
    if not pairs:
        return MAX_NODES, expansions_in(4 * TREE_CALL, snapshot)
    by_tree = np.array([tree_time(searcher.answer(climbing, *pair)) for pair in pairs])
    if not snapshot.has_cells:
        return MAX_NODES, expansions_in(_GRAPH_PROBE_FACTOR * by_tree.mean(), snapshot)
    probe = expansions_in(_PROBE_FACTOR * by_tree.mean(), snapshot)
    outcomes = [searcher.begin(SearchSpec(plan, one_node(start), one_node(goal)), probe) for start, goal in pairs]
    each = snapshot.expansion_time
    by_fringe = np.array([each * outcome.expanded + _FRINGE_CELL * outcome.length for outcome in outcomes])
    by_fringe = by_fringe + by_tree * [outcome.status == RUNNING for outcome in outcomes]
    apart = np.array([snapshot.apart(*pair) for pair in pairs])
    order = np.argsort(apart, kind="stable")
    ratios = ((by_tree + TREE_CALL) / (by_fringe + TREE_CALL))[order]
    gains = list(itertools.accumulate(map(Fraction, ratios), operator.mul))  # Logarithms would vary by machine.
    best = gains.index(max(gains))
    if best == len(order) - 1:  # The tree will be out of the cache, and so is worth using only for the worst queries.
        return MAX_NODES, 4 * probe
    return int(apart[order[best : best + 2]].mean()), probe
