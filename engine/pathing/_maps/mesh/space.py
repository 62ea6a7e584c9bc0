"""What queries see of a mesh, and what keeps meshes of several radii in step."""

import threading
import weakref
from typing import TYPE_CHECKING

from .landmarks import with_landmarks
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


class Family:
    """One level, and the meshes that follow it."""

    def __init__(self, level: "Level") -> None:
        self.level = level
        self.lock = threading.RLock()  # Held to edit
        self._grounds: weakref.WeakKeyDictionary[MeshSpace, Ground] = weakref.WeakKeyDictionary()

    def new_space(self, radius: float) -> MeshSpace:
        from .level import Ground

        with self.lock:
            ground = Ground.of(self.level, radius)
            space = MeshSpace(ground.snapshot(self.level.tolerance), self)
            self._grounds[space] = ground
            return space

    def prepare(self, space: MeshSpace) -> None:
        with self.lock:
            space.snapshot, space.is_prepared = with_landmarks(space.snapshot), True

    def move_to(self, level: "Level") -> None:
        """For a holder of the lock. Nothing changes until every mesh has been worked out."""
        earlier = dict(self._grounds)
        grounds = {space: ground.following(level) for space, ground in earlier.items()}
        snapshots = {space: ground.snapshot_after(earlier[space], space.snapshot) for space, ground in grounds.items()}
        for space, snapshot in snapshots.items():
            space.snapshot, self._grounds[space] = snapshot, grounds[space]
        self.level = level
