"""What queries see of a mesh, and what keeps meshes of several radii in step."""

import threading
import weakref
from typing import TYPE_CHECKING

from ..._core.saving import Record, pack, unpack
from ...kernels.runtime.intrinsics import LANES
from .landmarks import relaxed, with_landmarks
from .points import check_range
from .snapshot import MeshSnapshot

if TYPE_CHECKING:
    from .level import Ground, Level


class MeshSpace:
    """A query reads `snapshot` once, and needs no lock. An edit puts a new one in its place."""

    def __init__(self, snapshot: MeshSnapshot, family: "Family | None" = None) -> None:
        self.snapshot, self._family = snapshot, family
        self.is_prepared = False

    def with_level(self) -> tuple["Level", MeshSnapshot]:
        """Both of the same version."""
        assert self._family is not None
        with self._family.lock:
            return self._family.level, self.snapshot

    def record(self) -> Record | None:
        """The triangles and landmarks, which settle ties, if edits may have made them unlike those of a new mesh."""
        level, snapshot = self.with_level()
        if not level.version:
            return None
        return {"triangles": pack(snapshot.triangles, "<f8"), "landmarks": pack(snapshot.lanes, "<f8")}


def restored_snapshot(tolerance: float, triangles: bytes) -> MeshSnapshot:
    """A snapshot with the triangles that a saved game has kept, since those depend on edits and settle ties."""
    check_range(points := unpack(triangles, "<f8").reshape(-1, 2), "a saved mesh")
    return MeshSnapshot.of(tolerance, points.reshape(-1, 3, 2).copy())


def _snapshot_from(record: Record, tolerance: float) -> MeshSnapshot:
    snapshot = restored_snapshot(tolerance, record["triangles"])
    lanes = unpack(record["landmarks"], "<f8").reshape(-1, LANES).copy()
    return relaxed(snapshot, lanes) if len(lanes) == len(snapshot.surface.corners) and (lanes >= 0).all() else snapshot


class Family:
    """One level, and the meshes that follow it."""

    def __init__(self, level: "Level") -> None:
        self.level = level
        self.lock = threading.RLock()  # Held to edit
        self._grounds: weakref.WeakKeyDictionary[MeshSpace, Ground] = weakref.WeakKeyDictionary()

    def new_space(self, radius: float, is_prepared: bool = False, record: Record | None = None) -> MeshSpace:
        """A mesh of this radius, with the tables that `MeshSpace.record` has kept, if any."""
        from .level import Ground

        with self.lock:
            ground, tolerance = Ground.of(self.level, radius), self.level.tolerance
            space = MeshSpace(_snapshot_from(record, tolerance) if record else ground.snapshot(tolerance), self)
            if is_prepared and not record:
                self.prepare(space)
            self._grounds[space], space.is_prepared = ground, is_prepared
            return space

    def prepare(self, only: MeshSpace | None) -> None:
        """Compute landmarks for one mesh, or for all."""
        with self.lock:
            for space in [only] if only else list(self._grounds):
                space.snapshot, space.is_prepared = with_landmarks(space.snapshot), True

    def move_to(self, level: "Level") -> None:
        """For a holder of the lock. Nothing changes until every mesh has been worked out."""
        earlier = dict(self._grounds)
        grounds = {space: ground.following(level) for space, ground in earlier.items()}
        snapshots = {space: ground.snapshot_after(earlier[space], space.snapshot) for space, ground in grounds.items()}
        for space, snapshot in snapshots.items():
            space.snapshot, self._grounds[space] = snapshot, grounds[space]
        self.level = level
