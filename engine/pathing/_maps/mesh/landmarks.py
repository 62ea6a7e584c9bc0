"""Choosing a mesh's landmarks."""

import dataclasses

import numpy as np

from ..._core.types import Floats
from ...kernels.mesh.lanes import NO_LANES, UNREACHED
from ...kernels.runtime.intrinsics import LANES
from .searcher import MeshSearcher
from .snapshot import MeshSnapshot

LANDMARK_BYTES = 8 * LANES  # For each corner
_SMALLEST_REGION = 32  # Corners


def with_landmarks(snapshot: MeshSnapshot) -> MeshSnapshot:
    """Flood from corners in each region that are as far apart as can be."""
    snapshot = dataclasses.replace(snapshot, lanes=NO_LANES)
    searcher, corners = MeshSearcher(snapshot), snapshot.surface.corners
    regions, lanes = snapshot.surface.regions[corners["edge"] // 3], np.full((len(corners), LANES), UNREACHED)
    for region in np.flatnonzero(np.bincount(regions) >= _SMALLEST_REGION):
        members = np.flatnonzero(regions == region)
        chosen, nearest = members[0], np.full(len(members), UNREACHED)
        for lane in range(-1, LANES):  # The first flood only finds a far corner.
            searcher.run(corners[chosen].item()[:2])
            lanes[members, lane] = np.minimum(searcher.lengths()[members], UNREACHED)
            lanes[chosen, lane] = 0
            nearest = np.minimum(nearest if lane else UNREACHED, lanes[members, lane])
            chosen = members[np.where(nearest < UNREACHED, nearest, -1).argmax()]
    # A flood comes to a corner only along a tangent, which may be the longer way. Looking round mends that.
    return relaxed(snapshot, lanes)


def relaxed(snapshot: MeshSnapshot, lanes: Floats) -> MeshSnapshot:
    """The snapshot with these values for landmarks, lowered wherever they break the rule."""
    work = snapshot.relaxation(lanes)
    work.queue[:], work.is_queued[:], work.counts[1] = np.arange(len(lanes)), True, len(lanes)
    return snapshot.with_lanes(work)
