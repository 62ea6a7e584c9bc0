"""Straight-line distances between cells, and the open cell nearest another.

Floors count as lying farther apart than any two cells of one floor do, so the nearest floor that has an answer wins.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.ordered import holds
from ..search.workspace import mask_holds
from .lattice import SQUARE, Lattice, axial, cell_of, floor_around, floor_at, floor_of, shortest, wrapped
from .regions import SIDE, Chunks, chunk_at, piece_of

_ANYWHERE = 1 << 62  # In place of a squared gap


class Eligible(NamedTuple):
    """The filter that says which open cells a search for the nearest cell may choose."""

    regions: Any  # Sorted. If there are any, a cell must be in one of them.
    excluded: Any  # Sorted nodes
    mask: int  # More nodes that are excluded, for `mask_holds`; or 0
    start: int  # A node that is never excluded


@inline
def _is_excluded(eligible: Eligible, node: int) -> bool:
    is_masked = eligible.mask != 0 and mask_holds(eligible.mask, node)
    return node != eligible.start and (is_masked or holds(eligible.excluded, node))


@inline
def _squared_rise(lattice: Lattice, floors: int) -> int:
    rise = floors * (lattice.pitch + (lattice.height if lattice.wrap_y else lattice.width))
    return rise * rise


@inline
def _above(lattice: Lattice, node: int, floors: int) -> int:
    """The node at the same place as this one, so many floors up."""
    return node + floors * lattice.pitch * (1 if lattice.wrap_y else lattice.width)


@inline
def _squared_gap(lattice: Lattice, one: int, other: int) -> int:
    floors = floor_of(lattice, other) - floor_of(lattice, one) if lattice.pitch else i64(0)
    return _squared_rise(lattice, floors) + _squared_level_gap(lattice, _above(lattice, one, floors), other)


@inline
def _squared_level_gap(lattice: Lattice, one: int, other: int) -> int:
    (x, y), (other_x, other_y) = cell_of(lattice, one), cell_of(lattice, other)
    (u, v), (other_u, other_v) = axial(lattice, x, y), axial(lattice, other_x, other_y)
    du = shortest(other_u - u, lattice.width, lattice.wrap_x)
    dv = shortest(other_v - v, lattice.height, lattice.wrap_y)
    return du * du + dv * dv + (0 if lattice.layout == SQUARE else du * dv)


@kernel
def measure_gaps(lattice: Lattice, origin: int, nodes: Any, gaps: Any) -> None:
    for index in range(len(nodes)):
        gaps[index] = np.sqrt(_squared_gap(lattice, origin, i64(nodes[index])))


@inline
def _reach(at: int, size: int, wraps: bool) -> tuple[int, int]:
    """How far one can go back and forward along an axis."""
    return (size // 2, size // 2) if wraps else (at, size - 1 - at)


@inline
def _has_wanted(chunks: Chunks, chunk: int, wanted: Any, verdicts: Any) -> bool:
    if verdicts[ix(chunk)] == 0:
        verdicts[ix(chunk)] = 1
        for index in range(chunks.piece_counts[ix(chunk)]):
            if len(wanted) == 0 or holds(wanted, chunks.regions[ix(piece_of(chunks, chunk, index))]):
                verdicts[ix(chunk)] = 2
                break
    return verdicts[ix(chunk)] == 2


@subroutine
def _look_on_floor(
    lattice: Lattice, chunks: Chunks, target: int, eligible: Eligible, least: int, verdicts: Any, out: Any
) -> tuple[int, int, int]:
    """Do the work of `_look_within` on the floor of `target` alone."""
    x, y = cell_of(lattice, target)
    x0, y0, x1, y1 = floor_around(lattice, x, y)
    left, right = _reach(x - x0, x1 - x0, lattice.wrap_x)
    up, down = _reach(y - y0, y1 - y0, lattice.wrap_y)
    squash = 1.0 if lattice.layout == SQUARE else 0.75  # Rows of hexagons lie closer than their centres do.
    wanted, count, lowest = eligible.regions, 0, -1
    refused = 0  # The last region found not to be wanted.
    for ring in range(max(left, right, up, down) + 1):
        if ring * ring * squash > least:
            break
        for side in range(4):
            edge = ring if side & 1 else -ring
            if side < 2 and -up <= edge <= down:
                first, last = -min(ring, left), min(ring, right)
            elif side >= 2 and -left <= edge <= right:
                first, last = -min(ring - 1, up), min(ring - 1, down)
            else:
                continue
            along = first
            while along <= last:
                at_x, at_y = (x + along, y + edge) if side < 2 else (x + edge, y + along)
                at_x, at_y = wrapped(at_x, lattice.width), wrapped(at_y, lattice.height)
                place, size = (at_x, lattice.width) if side < 2 else (at_y, lattice.height)
                run = min(SIDE - place % SIDE, size - place, last + 1 - along)  # What is left of this chunk
                along += run
                far_u, far_v = max(abs(edge) - 1, 0), max(along - run - 1, -along, 0)
                if (far_u * far_u + far_v * far_v) * squash > least:
                    continue
                for step in range(run if _has_wanted(chunks, chunk_at(chunks, at_x, at_y), wanted, verdicts) else 0):
                    node = at_y * lattice.width + at_x + step * (1 if side < 2 else lattice.width)
                    region = i64(chunks.regions[ix(chunks.pieces[ix(node)])])
                    if region in (0, refused):
                        continue
                    if len(wanted) and not holds(wanted, region):
                        refused = region
                    elif _squared_level_gap(lattice, target, node) <= least and not _is_excluded(eligible, node):
                        if _squared_level_gap(lattice, target, node) < least:
                            least, count = _squared_level_gap(lattice, target, node), 0
                        if count < len(out):
                            out[count] = node
                        count, lowest = count + 1, min(lowest, node) if count else node
    return count, lowest, least


@subroutine
def _look_within(
    lattice: Lattice, chunks: Chunks, target: int, eligible: Eligible, least: int, verdicts: Any, out: Any
) -> tuple[int, int, int]:
    """Write the eligible cells nearest `target`, as many as fit, if their squared gap is at most `least`.

    Returns how many there are, the lowest, and that gap. `verdicts` is scratch, with a zero for each chunk. A cell that
    lies opposite, on a map that wraps, may be listed twice.
    """
    own, top = floor_of(lattice, target), floor_at(lattice, lattice.width - 1, lattice.height - 1)
    count, lowest, turn = i64(0), i64(-1), 0
    while turn <= 2 * max(own, top - own):
        floors = -(turn + 1 >> 1) if turn & 1 else turn >> 1  # Its own floor, the one below, the one above, and so on
        rise, turn = _squared_rise(lattice, floors), turn + 1
        if rise > least:
            break
        if 0 <= own + floors <= top:
            place, rest = _above(lattice, target, floors), out[count:]
            found, first, gap = _look_on_floor(lattice, chunks, place, eligible, least - rise, verdicts, rest)
            if count and rise + gap < least:  # The floor above beats the one below, so it is listed again in its place.
                count, turn = i64(0), turn - 1
            elif found:
                count, lowest = count + found, lowest if count else first
            least = rise + gap
    return count, lowest, least


@inline
def look_outward(
    lattice: Lattice, chunks: Chunks, target: int, wanted: Any, excluded: Any, verdicts: Any, out: Any
) -> Any:
    """Find the eligible cells nearest `target` as `_look_within` does, at any distance and with no mask."""
    return _look_within(lattice, chunks, target, Eligible(wanted, excluded, i64(0), i64(-1)), _ANYWHERE, verdicts, out)


@kernel
def list_nearest(
    lattice: Lattice, chunks: Chunks, targets: Any, eligible: Eligible, verdicts: Any, lower_bounds: Any, out: Any
) -> int:
    """Write the eligible cells nearest any target, as many as fit and some twice, and return their number.

    `lower_bounds` has a zero for each target, as a bound on its gap. A gap that takes long to find raises the other
    targets' bounds, by the triangle inequality.
    """
    least, count = i64(_ANYWHERE), 0
    for index in range(len(targets) if len(targets) > 1 else 0):
        if lower_bounds[index] <= np.sqrt(least) + 1e-6:
            target, is_far = targets[index], least > len(targets)
            gap = _look_within(lattice, chunks, target, eligible, _ANYWHERE if is_far else least, verdicts, out[:0])[2]
            least = min(least, gap)
            for other in range(len(targets) * is_far):
                lower = np.sqrt(gap) - np.sqrt(_squared_gap(lattice, target, targets[other]))
                lower_bounds[other] = max(lower_bounds[other], lower)
    for index in range(len(targets)):
        if lower_bounds[index] <= np.sqrt(least) + 1e-6:
            count += _look_within(lattice, chunks, targets[index], eligible, least, verdicts, out[count:])[0]
    return count


@kernel
def move_to_open(lattice: Lattice, chunks: Chunks, nodes: Any, verdicts: Any) -> None:
    """Replace each node by the open one nearest it, or by -1."""
    for index in range(len(nodes)):
        nodes[index] = look_outward(lattice, chunks, nodes[index], nodes[:0], nodes[:0], verdicts, nodes[:0])[1]
