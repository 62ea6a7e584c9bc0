"""One version of a mesh, as the kernels see it. Nothing in it ever changes, so it needs no lock."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Mask, Nodes
from ..._search.calls import call
from ...kernels.mesh.lanes import NO_LANES, UNREACHED, Relaxation, new_relaxation, relax_queue
from ...kernels.mesh.locate import mark_connected, move_onto
from ...kernels.mesh.rays import cast_rays
from ...kernels.mesh.sights import SIGHT, Earlier, list_sights, match_corners
from ...kernels.mesh.sweep import Lookout, new_lookout
from ...kernels.mesh.triangles import BOX, CORNER, HALF_EDGE, Surface, join_triangles
from .delaunay import Misfit, curve_order

Bounds = tuple[float, float, float, float]  # x0, y0, x1, y1

MAX_SIGHTS = 1 << 25
_SAMPLES = (128, 2048)  # Corners
_SLICE = 2048  # Corners between looks for Ctrl-C
_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)
_NOTHING = Earlier(np.zeros(0, CORNER), np.zeros(0, SIGHT), np.zeros(0, np.int32), np.zeros(0, np.int32), _EVERYWHERE)
_MOST_LOWERINGS = 4  # For each corner, after which landmarks are given up


def _hash_table(items: int) -> Nodes:
    return np.full(1 << (3 * items // 2).bit_length(), -1, np.int32)


def _in_curve_order(triangles: Floats) -> Floats:
    return triangles.take(curve_order(triangles), axis=0)


def _surface_of(triangles: Floats, tolerance: float, walls: float | None) -> Surface:
    count, leaves = len(triangles), 1 << max(len(triangles) - 1, 0).bit_length()
    arrays = np.empty(3 * count, HALF_EDGE), np.empty(count, np.int32), np.empty(2 * leaves, BOX)
    surface = Surface(*arrays, np.empty(3 * count, CORNER), tolerance)
    corners, length = call(join_triangles, surface, triangles.reshape(-1, 2), _hash_table(3 * count))
    if walls is not None and not math.isclose(length, walls, rel_tol=1e-10):
        raise Misfit("the triangles do not meet edge to edge")
    return surface._replace(corners=surface.corners[:corners].view(np.uint8).copy().view(CORNER))


def _too_open(corners: int) -> ValueError:
    return ValueError(f"this level is too open for its {corners:,} corners: over {MAX_SIGHTS:,} lines join them")


def _likely_sights(surface: Surface, lookout: Lookout, work: Relaxation) -> int:
    """About how many there are, from samples of the corners. So a level that surely has too many is refused at once."""
    count, room = len(surface.corners), np.empty(len(surface.corners), SIGHT)
    likely = 16.0 * count
    for size in _SAMPLES if count * count > MAX_SIGHTS else ():
        sample = range(0, count, count // size)
        found = np.array([call(list_sights, surface, lookout, _NOTHING, work, room, at, at + 1, 0)[1] for at in sample])
        likely, error = found.mean() * count, found.std() * count / math.sqrt(len(found))
        if likely - 4 * error > MAX_SIGHTS:
            raise _too_open(count)
        if likely + 4 * error < MAX_SIGHTS:
            break
    return int(likely)


def _sights_of(surface: Surface, earlier: Earlier, work: Relaxation) -> NDArray[Any]:
    count, lookout, done, at = len(surface.corners), new_lookout(len(surface.regions)), 0, 0
    likely = _likely_sights(surface, lookout, work) if earlier is _NOTHING else max(len(earlier.sights), 16 * count)
    sights = np.empty(likely * 9 // 8 + count, SIGHT)
    while done < count:
        if at > MAX_SIGHTS * 9 // 8:  # The samples may be out by so much.
            raise _too_open(count)
        if at + count > len(sights):
            sights, full = np.empty(2 * len(sights), SIGHT), sights
            sights.view(np.uint8)[: full.nbytes] = full.view(np.uint8)
        done, at = call(list_sights, surface, lookout, earlier, work, sights, done, min(done + _SLICE, count), at)
    return sights[:at]


@dataclasses.dataclass(frozen=True, eq=False)
class MeshSnapshot:
    triangles: Floats  # (n, 3, 2), anticlockwise with y up
    surface: Surface
    sights: NDArray[Any]
    lanes: Floats = dataclasses.field(default_factory=lambda: NO_LANES)

    @classmethod
    def of(cls, tolerance: float, triangles: Floats, walls: float | None = None) -> Self:
        """`walls` is the length that the triangles' outline should have."""
        surface = _surface_of(triangles := _in_curve_order(triangles), tolerance, walls)
        return cls(triangles, surface, _sights_of(surface, _NOTHING, new_relaxation(NO_LANES, 0.0)))

    def edited(self, box: Bounds, triangles: Floats, walls: float | None = None) -> "MeshSnapshot":
        """For new triangles, whose ground differs only well inside a box."""
        surface = _surface_of(triangles := _in_curve_order(triangles), self.surface.tolerance, walls)
        earlier, lanes = self._matched(surface, box), NO_LANES
        if len(self.lanes):
            lanes = self.lanes.take(earlier.old_numbers, axis=0)
            lanes[earlier.old_numbers < 0] = UNREACHED
        work = self.relaxation(lanes)
        edited = MeshSnapshot(triangles, surface, _sights_of(surface, earlier, work))
        return edited.with_lanes(work, _MOST_LOWERINGS * len(lanes) + _SLICE)

    def _matched(self, surface: Surface, box: Bounds) -> Earlier:
        old, new = self.surface.corners, surface.corners
        earlier = Earlier(old, self.sights, np.full(len(old), -1, np.int32), np.full(len(new), -1, np.int32), box)
        call(match_corners, surface, earlier, _hash_table(len(new)))
        gone, come, spare = earlier.new_numbers < 0, earlier.old_numbers < 0, 64 * surface.tolerance
        xs, ys = (np.concatenate([old[name][gone], new[name][come], box[at::2]]) for at, name in enumerate("xy"))
        low, high = (
            (float(xs.min()) - spare, float(ys.min()) - spare),
            (float(xs.max()) + spare, float(ys.max()) + spare),
        )
        return earlier._replace(box=(*low, *high))

    def relaxation(self, lanes: Floats) -> Relaxation:
        return new_relaxation(lanes, 1e-12 * self.span)

    def with_lanes(self, work: Relaxation, most: float = math.inf) -> "MeshSnapshot":
        """Once its queue has been worked off. If that takes more than so many corners, it goes without."""
        lookout = new_lookout(len(self.triangles))
        while not call(relax_queue, self.surface, lookout, work, _SLICE):
            if work.counts[0] > most:
                return self
        return dataclasses.replace(self, lanes=work.lanes)

    @property
    def span(self) -> float:
        """The longer side of the box round it."""
        x0, y0, x1, y1 = self.surface.boxes[1].item()
        return max(x1 - x0, y1 - y0, self.surface.tolerance)

    def region_areas(self) -> Floats:
        (x0, y0), (x1, y1) = (self.triangles[:, 1:] - self.triangles[:, :1]).transpose(1, 2, 0)
        areas = np.bincount(self.surface.regions, (x0 * y1 - y0 * x1) / 2)[1:].astype(np.float64)
        return areas[areas > 0]

    def walkable_shares(self, ends: Floats) -> Floats:
        """For rows of two points: how much of the way can be walked straight, or -1 from off the mesh."""
        call(cast_rays, self.surface, ends, self._room_for_seats(), shares := np.empty(len(ends)))
        return shares

    def are_connected(self, ends: Floats) -> Mask:
        found = np.empty(len(ends), bool)
        call(mark_connected, self.surface, ends, self._room_for_seats(), self._room_for_seats(), found)
        return found

    def move_onto(self, points: Floats) -> bool:
        """False if there is no ground."""
        if has_ground := bool(self.surface.regions.any()):
            call(move_onto, self.surface, points, self._room_for_seats())
        return has_ground

    def _room_for_seats(self) -> Nodes:
        return np.empty(len(self.triangles), np.int32)
