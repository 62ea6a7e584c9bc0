"""A small game for the install check to run and to freeze. It prints what it found, and how much it had to compile."""

import json

import numpy as np
from numba.core import event

from engine.pathing import Crowd, FlowField, Graph, Grid, Pathfinder, warm_up

with event.install_recorder("numba:compile") as compiles:
    grid = Grid(np.kron([[1, 3], [2, 1]], np.ones((12, 12))), diagonal="never")
    grid.prepare(hierarchy=True)
    grid.set_cost((1, 0), 0)
    crowd = Crowd(grid)
    crowd.move_to(crowd.add([(0, 0), (0, 1)]), (5, 5))
    for _ in range(20):
        crowd.step()
    found = {
        "grid": Pathfinder(grid).find((0, 0), (23, 23), blocked=[(3, 3)]).cost,
        "flow": float(FlowField(grid, (23, 23)).costs[0, 0]),
        "graph": Pathfinder(Graph([(0, 1)], 2)).find(0, 1).cost,
        "arrived": int(crowd.arrived.sum()),
    }
    warm_up()
print(json.dumps(found | {"compiled": len(compiles.buffer) // 2}))
