"""The level: a lawn with roads and a swamp, a wall with a door and a ladder, and a river with a drawbridge."""

import numpy as np

from engine.pathing import NavMesh

ROAD, SWAMP = 1, 2  # Kinds of ground
ROAD_COST, SWAMP_COST, LADDER_COST = 0.5, 4.0, 3.0

# The river is a notch in the lawn and not an obstacle, because an obstacle would lie over the bridge too.
RIVER = [(21.5, 1.7), (22.5, 7), (22, 13), (23, 17), (25, 17), (25.2, 13), (25.6, 7), (24.5, 1.1)]
LAWN = [(1, 5), (6, 1), (20, 2), *RIVER, (40, 1.5), (43, 9), (41.5, 22), (30, 23.4), (22, 22), (9, 23), (1.5, 19)]
WALLS: list[list[tuple[float, float]]] = [
    [(13, 0), (13.7, 0), (14.7, 10), (14, 10)],
    [(15, 24), (14, 13.5), (14.7, 13.5), (15.7, 24)],
    [(33, 6), (38, 6), (38, 16), (33, 17.2), (32.8, 16.5), (37.3, 15.5), (37.3, 6.7), (33, 6.7)],
]
MIRE = [(18.5, 18), (21, 15.6), (26.5, 15.4), (29, 18), (28.4, 22), (26, 24), (20, 23.5)]
ROADS = [
    [(6, 19), (7.5, 13.5), (11, 11.75), (17, 11.75), (20.5, 10), (27.5, 10), (30.5, 13), (31.5, 19.5), (39.5, 19.5)],
    [(8.2, 13), (8, 7), (10.5, 4.5), (13, 4.5)],
    [(14.4, 4.5), (17.5, 5), (19.5, 10.4)],
]
DOOR = [(14.1, 9.9), (14.6, 9.9), (14.6, 13.6), (14.1, 13.6)]
BRIDGE = [(21.6, 8.3), (26, 8.3), (26, 11.7), (21.6, 11.7)]
LADDER = (12.4, 4.5), (15.2, 4.6)


def strip(line: list[tuple[float, float]], width: float = 1.6) -> np.ndarray:
    """The outline of a road along a line that bends gently."""
    points = np.array(line, float)
    steps = np.diff(points, axis=0)
    normals = steps[:, ::-1] * (1, -1) / np.hypot(*steps.T)[:, None]
    before, after = np.vstack([normals[:1], normals]), np.vstack([normals, normals[-1:]])
    aside = (before + after) / (1 + (before * after).sum(axis=1, keepdims=True)) * width / 2
    return np.vstack([points + aside, (points - aside)[::-1]])


class Grounds:
    """The level's `NavMesh`, with its door and drawbridge. The door starts open, and the bridge down."""

    def __init__(self) -> None:
        self.level = NavMesh(LAWN, WALLS)
        self.level.add_area(MIRE, SWAMP_COST, kind=SWAMP)
        self.level.add_area([strip(line) for line in ROADS], ROAD_COST, kind=ROAD)
        # For drawing. Ground with no area is of kind 0.
        self.lawn = self.level.triangles
        self.roads = self.level.for_costs({0: 0, SWAMP: 0}).triangles
        self.swamp = self.level.for_costs({0: 0, ROAD: 0}).triangles

        self.level.add_link(*LADDER, LADDER_COST, two_way=True)
        self._door, self.is_door_open = self.level.add_door(DOOR), False
        self._bridge: int | None = None
        self.switch_door()
        self.switch_bridge()

    @property
    def is_bridge_down(self) -> bool:
        return self._bridge is not None

    def switch_door(self) -> None:
        self.is_door_open = not self.is_door_open
        self.level.set_open(self._door, self.is_door_open)

    def switch_bridge(self) -> None:
        if self._bridge is None:
            self._bridge = self.level.add_ground(BRIDGE)
        else:
            self.level.remove_ground(self._bridge)
            self._bridge = None
