"""Birds that fly from perch to perch, with their searches spread over frames."""

from dataclasses import dataclass

import numpy as np

from engine.pathing import PathQueue, Ticket

from .land import UP, Cell, Land, as_cell

SPEED = 6.0  # Cells a second.
BUDGET = 4000  # Expansions a frame, for all the fliers together.


@dataclass
class Flier:
    """One bird, which flies from `position` to the first cell of its `route`.

    It hovers at that cell if the route has no other.
    """

    position: np.ndarray
    route: np.ndarray
    goal: Cell
    ticket: Ticket | None = None

    def fly(self, distance: float) -> None:
        while (gap := float(np.linalg.norm(self.route[0] - self.position))) <= distance and len(self.route) > 1:
            self.position, self.route, distance = self.route[0].astype(float), self.route[1:], distance - gap
        self.position = self.route[0] + (self.position - self.route[0]) * (1 - distance / gap if gap > distance else 0)

    @property
    def is_idle(self) -> bool:
        return self.ticket is None and len(self.route) == 1


class Fliers:
    """The flock of birds, which get their routes from one shared `PathQueue`."""

    def __init__(self, land: Land, perches: np.ndarray, count: int, rng: np.random.Generator) -> None:
        self.world, self.queue = land.world, PathQueue(land.world)
        self.replans = 0
        self._perches, self._rng = perches + UP, rng
        starts = rng.choice(self._perches, count)
        self.flock = [Flier(cell.astype(float), cell[np.newaxis], as_cell(cell)) for cell in starts]

    def update(self, seconds: float) -> None:
        self.queue.update(expansions=BUDGET)
        for flier in self.flock:
            if flier.ticket is not None and (path := flier.ticket.path) is not None:
                flier.route, flier.ticket = path.cells if path else flier.route, None
            elif flier.is_idle:  # It has arrived, or there was no way.
                self.send(flier, as_cell(self._rng.choice(self._perches)))
            flier.fly(SPEED * seconds)

    def send(self, flier: Flier, goal: Cell) -> None:
        """Have a flier end its move, and wait there for a route."""
        if flier.ticket is not None:
            flier.ticket.cancel()
        flier.goal, flier.route = goal, flier.route[:1]
        flier.ticket = self.queue.request(flier.route[0], goal)

    def check_routes(self) -> None:
        """After an edit, find another way for each flier whose route has been built over."""
        for flier in self.flock:
            if not self.world.is_clear(flier.route):
                self.send(flier, flier.goal)
                self.replans += 1

    def centres(self) -> np.ndarray:
        return self.world.to_world(np.reshape([flier.position for flier in self.flock], (-1, 3)))

    def are_in(self, cell: Cell) -> bool:
        """Does a flier need a cell for the move that it is making?"""
        return any((abs(flier.position - cell) < 1).all() or as_cell(flier.route[0]) == cell for flier in self.flock)
