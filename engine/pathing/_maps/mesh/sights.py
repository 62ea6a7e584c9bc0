"""Allocating and filling the pool of a mesh's sights, which are the edges of its visibility graph."""

import math

import numpy as np

from ..._core.types import NOWHERE, Nodes
from ..._search.calls import call
from ...kernels.mesh.sights import SIGHT, Sights, list_sights, repack_sights
from ...kernels.mesh.sweep import Sweeper
from ...kernels.mesh.triangles import Surface

MAX_SIGHTS = 1 << 25
_SAMPLES = (128, 2048)  # Nodes
_SLICE = 2048  # Nodes between looks for Ctrl-C
_SPARE = 0.25  # The share of a run that is left free, once a node has outgrown its first


def new_sights(count: int, has_doors: bool) -> Sights:
    return Sights(np.empty(count, SIGHT), np.zeros(count, np.int32) if has_doors else NOWHERE, np.zeros(1, np.int64))


def _one_node(surface: Surface) -> int:
    """The room in the pool that working out one node's sights may need."""
    return 3 * (int(surface.state["nodes"][0]) + 4)


def _too_open(nodes: int) -> ValueError:
    return ValueError(f"this level is too open for its {nodes:,} corners: over {MAX_SIGHTS:,} lines join them")


def _likely_count(surface: Surface, sweeper: Sweeper, nodes: Nodes) -> int:
    """Estimate the number of sights from samples of the nodes, and refuse a level that surely has too many."""
    count, likely, room = len(nodes), 16.0 * len(nodes), new_sights(_one_node(surface), False)
    for size in _SAMPLES if count * count > MAX_SIGHTS else ():
        found = np.empty(len(sample := nodes[:: count // size].copy()))
        for index in range(len(sample)):
            call(list_sights, surface, sweeper, room, sample[index : index + 1], 0.0)
            found[index], room.used[0], surface.roles["room"][sample[index]] = room.used[0], 0, 0
        for name in ("first", "middle", "stop"):
            surface.corners[name][sample] = 0
        likely, error = found.mean() * count, found.std() * count / math.sqrt(len(found))
        if likely - 4 * error > MAX_SIGHTS:
            raise _too_open(count)
        if likely + 4 * error < MAX_SIGHTS:
            break
    return int(likely)


def repacked(surface: Surface, sights: Sights, growth: float) -> Sights:
    roomy = new_sights(int(surface.roles["room"].sum() * growth) + 2 * _one_node(surface), len(sights.doors) > 0)
    call(repack_sights, surface, sights, roomy)
    return roomy


def all_sights(surface: Surface, sweeper: Sweeper, nodes: Nodes, has_doors: bool) -> Sights:
    """The sights of a new surface, with its doors open. Raises `ValueError` if there are too many."""
    sights, done = new_sights(_likely_count(surface, sweeper, nodes) * 5 // 4 + _one_node(surface), has_doors), 0
    while done < len(nodes):
        if sights.used[0] > MAX_SIGHTS * 9 // 8:  # The samples may be out by so much.
            raise _too_open(len(nodes))
        if sights.used[0] + _one_node(surface) > len(sights.pool):
            sights = repacked(surface, sights, max(1.25, min(1.25 * len(nodes) / max(done, 1), 4)))
        done += call(list_sights, surface, sweeper, sights, nodes[done : done + _SLICE], 0.0)
    return sights


def renewed_sights(surface: Surface, sweeper: Sweeper, sights: Sights, nodes: Nodes) -> Sights:
    """Work out the sights of some nodes again, with all doors open. Returns the sights, which may have moved."""
    while len(nodes := nodes[call(list_sights, surface, sweeper, sights, nodes, _SPARE) :]):
        sights = repacked(surface, sights, 1.5)
    return sights
