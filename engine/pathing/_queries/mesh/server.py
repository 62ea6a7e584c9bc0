"""What a `PathQueue` does on a mesh. An edit does its own repairs, so the queue has none to pay for."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.results import Path
from ..._core.types import Point
from ..._maps.mesh.points import point_of
from ..._maps.mesh.searcher import MeshSearcher
from ..._maps.mesh.snapshot import MeshSnapshot
from ..._maps.mesh.space import MeshSpace
from ..serving import ATTEMPTS, WORKSPACES, Budget, Job, Server, Started
from .finder import nearest_request
from .solver import MeshRequest, MeshSolver, mesh_options

_FREE_REPLAY = 4096  # Expansions that are done again for nothing after an edit


class _FollowingSolver:
    """After an edit it starts again, unless it may be stale. Then it goes on, and checks its path on delivery."""

    def __init__(self, snapshot: MeshSnapshot, searcher: MeshSearcher, job: Job) -> None:
        self.searcher = searcher
        self.path: Path[Point] | None = None
        self.restarts, self.is_disturbed = 0, False
        self._job, self._solver, self._spent = job, MeshSolver(snapshot, searcher, job.request), 0

    def advance(self, snapshot: MeshSnapshot, budget: int) -> int:
        if self._solver.snapshot is not snapshot and not self._job.allows_stale:
            if self._spent > _FREE_REPLAY:
                self._restart(snapshot)
            else:
                self._solver = MeshSolver(snapshot, self.searcher, self._job.request)
                self._solver.advance(self._spent)
        used = 0 if self._solver.path is not None else self._solver.advance(budget)
        self._spent += used
        if (path := self._solver.path) is None:
            return used
        if self._solver.snapshot is snapshot or _is_walkable(snapshot, path):
            self.path = path
        else:
            self._restart(snapshot)
            self._solver.advance(_FREE_REPLAY)
            self.path = self._solver.run() if self.restarts == ATTEMPTS else self._solver.path
        return used

    def _restart(self, snapshot: MeshSnapshot) -> None:
        self._solver, self._spent = MeshSolver(snapshot, self.searcher, self._job.request), 0
        self.restarts, self.is_disturbed = self.restarts + 1, True


def _is_walkable(snapshot: MeshSnapshot, path: Path[Point]) -> bool:
    legs = np.hstack([path.points, np.concatenate([path.points[1:], path.points[-1:]])])
    return bool((snapshot.walkable_shares(legs) == 1).all())


class MeshServer(Server):
    def __init__(self, space: MeshSpace) -> None:
        self._space = space
        self._searchers = [MeshSearcher(space.snapshot) for _ in range(WORKSPACES)]

    @property
    def size(self) -> int:
        return len(self._space.snapshot.triangles)

    def read(self, start: Any, goals: Any, is_one: bool, *options: Any) -> MeshRequest:
        return nearest_request(start, [point_of(goals, "goal")] if is_one else goals, mesh_options(*options))

    def repair(self, budget: Budget, is_wanted: bool) -> bool:
        return True

    @contextlib.contextmanager
    def hold(self) -> Iterator[MeshSnapshot]:
        yield self._space.snapshot

    def solver_for(self, job: Job, started: Started, snapshot: MeshSnapshot) -> _FollowingSolver:
        return started.pop(job, None) or _FollowingSolver(snapshot, self.idle(started, self._searchers), job)
