"""The landmark heuristic on a mesh. Each node has POTENTIALS values, one for each landmark.

The values keep one rule: for each landmark, those at the two ends of a sight differ by no more than the sight costs.
The difference between two nodes' values is then a lower bound on the path between them. A new obstacle cannot break the
rule. Where other edits do, values are lowered.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import POTENTIALS, prefetch
from ..runtime.vectors import any_less, lesser, load, plus, store
from .locate import triangles_at_node
from .predicates import distance
from .survey import survey
from .sweep import ALL_ROUND, Sweeper
from .triangles import CORNER, Surface

UNREACHED = 1e30
NO_POTENTIALS = np.zeros((0, POTENTIALS))


class Relaxation(NamedTuple):
    """The state of a pass that lowers landmark values until they keep the rule again."""

    potentials: Any  # float64 [node, column]
    queue: Any  # int32 ring of the nodes that may break the rule
    is_queued: Any  # uint8 for each node
    counts: Any  # int64: the nodes taken from the queue, and those put on it
    slack: float  # What rounding may break the rule by


def new_relaxation(potentials: Any, nodes: Any, slack: float) -> Relaxation:
    """A relaxation that begins with these nodes."""
    work = Relaxation(
        potentials,
        np.empty(len(potentials), np.int32),
        np.zeros(len(potentials), np.uint8),
        np.array([0, len(nodes)]),
        slack,
    )
    work.queue[: len(nodes)], work.is_queued[nodes] = nodes, True
    return work


@kernel
def value_corners(surface: Surface, sweeper: Sweeper, potentials: Any, nodes: Any) -> None:
    """Lower the landmark values of each corner among `nodes` to the least that any node in its view gives it.

    Sights come to a corner only along a tangent, which may be the longer way, and would make its values too great.
    """
    for node in nodes:
        if surface.roles[ix(node)].kind == CORNER:
            own, containing = (
                surface.corners[ix(node)],
                sweeper.containing[: triangles_at_node(surface, i64(node), sweeper.containing)],
            )
            values = load(potentials, i64(node) * POTENTIALS)
            for seen in sweeper.found[: survey(surface, sweeper, containing, own.x, own.y, ALL_ROUND, -1)[0]]:
                length = distance(own.x, own.y, surface.corners[ix(seen.node)].x, surface.corners[ix(seen.node)].y)
                values = lesser(values, plus(load(potentials, i64(seen.node) * POTENTIALS), length * seen.cost))
            store(potentials, i64(node) * POTENTIALS, values)


@inline
def _relax(work: Relaxation, node: int, sights: Any) -> None:
    """Restore the rule along a node's sights: first by lowering its own values, then those at their ends."""
    own = load(work.potentials, node * POTENTIALS)
    for sight in sights:
        prefetch(work.potentials, i64(sight.end >> 1))
    for sight in sights:
        own = lesser(own, plus(load(work.potentials, i64(sight.end >> 1) * POTENTIALS), sight.length + work.slack))
    store(work.potentials, node * POTENTIALS, own)
    for sight in sights:
        other, most = i64(sight.end >> 1), plus(own, sight.length)
        if any_less(plus(most, 2 * work.slack), load(work.potentials, other * POTENTIALS)):
            store(work.potentials, other * POTENTIALS, lesser(most, load(work.potentials, other * POTENTIALS)))
            if not work.is_queued[ix(other)]:
                work.queue[work.counts[1] % len(work.queue)], work.is_queued[ix(other)] = other, True
                work.counts[1] += 1


@kernel
def relax_queue(surface: Surface, pool: Any, work: Relaxation, budget: int) -> bool:
    """Relax at most so many nodes. True once the rule holds everywhere."""
    while work.counts[0] < work.counts[1] and budget:
        node = i64(work.queue[work.counts[0] % len(work.queue)])
        _relax(work, node, pool[surface.corners[node].first : surface.corners[node].stop])
        work.is_queued[node] = False
        work.counts[0] += 1
        budget -= 1
    return work.counts[0] == work.counts[1]
