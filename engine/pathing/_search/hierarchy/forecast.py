"""Telling, before a big map is dissected, that its tables would be far too big."""

import math

import numpy as np

from ..searcher import Searcher
from ..snapshot import Snapshot
from .shape import TreeShape
from .weights import table_bytes

_BLOCK = 1 << 18  # Nodes
_MOST_BYTES = 1500  # For each node of a block


def is_far_too_big(snapshot: Snapshot, max_bytes: int) -> bool:
    """Would the tables pass the limit even if the map were cut into separate blocks, each like both of two samples?

    Joining the blocks adds about two fifths, which leaves room for the samples to mislead.
    """
    nodes = np.flatnonzero(snapshot.pieces).astype(np.int32)
    if len(nodes) < 4 * _BLOCK or len(nodes) * _MOST_BYTES < max_bytes or not (axes := snapshot.coordinates(nodes)[:2]):
        return False
    blocks, cuts, ws = np.zeros(len(nodes), np.intp), math.isqrt(len(nodes) // _BLOCK), Searcher(0, snapshot).ws
    for axis in axes:
        share = (axis - axis.min()) * (cuts / max(float(np.ptp(axis)), 1e-300))
        blocks = blocks * cuts + np.minimum(share.astype(np.intp), cuts - 1)
    for sample in (blocks[len(nodes) * 3 // 11], blocks[len(nodes) * 9 // 11]):
        shape, members = TreeShape(len(snapshot.pieces)), nodes[blocks == sample]
        shape.build_part(snapshot, ws, members)
        if int(table_bytes(shape.branches[shape.pending], np.int32).sum()) * len(nodes) <= max_bytes * len(members):
            return False
    return True
