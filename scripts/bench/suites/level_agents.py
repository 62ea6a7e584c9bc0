"""Agents on 3-D levels."""

from statistics import median

import numpy as np

from engine.pathing import Agents

from ..harness import Bench
from ..models import Model, walkers_on
from ..report import Cell
from ..timing import collector_paused, processor_time

_DT, _MOST_MS = 1 / 30, 2


def walking(bench: Bench, levels: list[Model]) -> None:
    count, rows = bench.size(1000, 40), list[list[Cell]]()
    for level in levels:
        walkers, rng = walkers_on(level.bake()), np.random.default_rng(0)
        walkers.prepare(hierarchy=True)
        cells = walkers.open_cells
        regions = [cells[walkers.connected(hub, cells)] for hub in rng.choice(cells, 8)]
        starts, goals = walkers.to_world(rng.choice(max(regions, key=len), 2 * count, replace=False)).reshape(2, -1, 3)
        agents = Agents(walkers)
        ids = agents.add(starts, radius=0.3, speed=3.5)
        agents.step(_DT)
        with collector_paused():
            order = processor_time(agents.move_to, ids, goals)
            steps = [processor_time(agents.step, _DT) for _ in range(bench.size(300, 3))]
        steps[0] += order
        rows.append([level.name, 1e3 * median(steps), 1e3 * max(steps), int((~agents.arrived).sum())])
        bench.report.at_most(
            f"A step for {count:,} agents on {level.name}, median", 1e3 * median(steps), _MOST_MS, " ms"
        )
    bench.report.table(
        f"{count:,} agents of radius 0.3 each walk to a goal of their own for ten seconds, with the hierarchy. The "
        "order's time is added to the first step. DetourCrowd's recorded step is 5 to 7 ms.",
        ["Level", "Median step, ms", "Worst, ms", "Still walking"],
        rows,
    )
