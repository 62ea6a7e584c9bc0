"""A simulation that runs wholly in compiled code: how many people does a second exit save from a fire?

Run `python examples/fire_drill.py`. Each trial has its own copy of the floor plan, which the fire changes at every
tick, and the trials run on all cores.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from engine.pathing import jit

SIDE, ROOM, PEOPLE = 41, 8, 60
SMOKE = 8.0  # The cost of a cell beside the flames
SPREAD = 0.25  # The chance that a flame reaches a given neighbour in a tick


def office() -> NDArray[np.float64]:
    """Square rooms, with a door in each inner wall."""
    plan = np.ones((SIDE, SIDE))
    plan[::ROOM] = plan[:, ::ROOM] = 0
    plan[ROOM:-1:ROOM, ROOM // 2 :: ROOM] = plan[ROOM // 2 :: ROOM, ROOM:-1:ROOM] = 1
    return plan


@numba.njit(cache=True)
def spread(costs: Any, flames: list[tuple[int, int]]) -> None:
    """Spread the fire by one tick. Flames are walls, and the cells beside them fill with smoke."""
    for x, y in flames[:]:
        for u, v in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if costs[v, u] > 0:
                costs[v, u] = 0 if np.random.random() < SPREAD else SMOKE
                if costs[v, u] == 0:
                    flames.append((u, v))


@numba.njit(cache=True)
def drill(plan: Any, exits: Any, seed: int) -> int:
    """Run one trial, and return the number of people who get out.

    In each tick, one flood tells everyone whether there is a way out, and a search finds each person's next step.
    """
    np.random.seed(seed)
    costs, workspace = plan.copy(), jit.workspace(SIDE, SIDE)
    to_safety, steps = np.empty((SIDE, SIDE)), np.empty((2, 2), np.int32)
    floor = np.argwhere(plan > 0)[:, ::-1]
    places = floor[np.random.randint(0, len(floor), PEOPLE + 1)]
    flames, people, saved = [(places[0, 0], places[0, 1])], [(x, y) for x, y in places[1:]], 0
    while people:
        spread(costs, flames)
        jit.flood(workspace, costs, exits, to_safety)
        people, before = people[:0], people
        for x, y in before:
            saved += to_safety[y, x] == 0
            for way_out in exits if 0 < to_safety[y, x] < np.inf else exits[:0]:
                cost, _ = jit.find(workspace, costs, (x, y), way_out, steps)
                if cost <= to_safety[y, x] + 1e-9:
                    people.append((np.int64(steps[1, 0]), np.int64(steps[1, 1])))
                    break
    return saved


@numba.njit(cache=True, parallel=True)
def share_saved(plan: Any, exits: Any, trials: int) -> float:
    saved = 0
    for seed in numba.prange(trials):
        saved += drill(plan, exits, np.int64(seed))
    return saved / (trials * PEOPLE)


def main(trials: int = 40) -> None:
    exits = np.array([(1, 1), (SIDE - 2, SIDE - 2)])
    for count in (1, 2):
        print(f"With {count} of the exits open, {share_saved(office(), exits[:count], trials):.0%} get out.")


if __name__ == "__main__":
    main()
