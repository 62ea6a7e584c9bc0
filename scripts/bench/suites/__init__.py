"""One module a suite, each with a `TITLE` and a `run(bench)` that fills `bench.report`."""

from . import (
    agents,
    areas,
    auto,
    battles,
    cells,
    cliffs,
    crowd,
    edits,
    floors,
    frames,
    games,
    hierarchy,
    levels,
    memory,
    meshes,
    orders,
    paper,
    peers,
    queries,
    routing,
    scaling,
    voxels,
    worlds,
)

SUITES = {
    suite.__name__.rpartition(".")[2]: suite
    for suite in (
        *(cells, auto, hierarchy, routing, battles, cliffs, peers, scaling, paper),
        *(edits, frames, queries, games, worlds, floors, voxels, levels),
        *(meshes, areas, crowd, orders, agents, memory),
    )
}
