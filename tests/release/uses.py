"""Every public call of each part of the library, on maps of every kind."""

import numpy as np

from engine.pathing import Grid, Pathfinder

from ..crowd.scenes import KINDS, marching, melee, rubble, scatter, swamp
from ..worlds import random_case, reloaded, rooms
from .maps import Network
from .play import Player
from .test_stateful import play_game


def play(case):
    player = Player(case)
    for hierarchy in (None, False, True):
        if hierarchy is not None:
            case.grid.prepare(hierarchy=hierarchy)
        for turn in player.turns() * 2:
            turn()


def use_grids():
    for seed in range(16):
        case = random_case(seed, side=16)
        play(case)
        for _ in range(30):
            case.edit()
            case.grid.is_clear(Pathfinder(case.grid).find(*case.cells(2)))
        case.grid.line_of_sight(*case.cells(2)), case.grid.nearest_open(case.cell())
        case.grid.would_disconnect(*case.cells(3))
    for linked in (False, True):
        finder = Pathfinder(grid := Grid(rooms(200, 25)))
        if linked:
            grid.add_link((1, 1), (30, 30), 1)
        grid.smooth(finder.find_nearest((1, 1), [(199, 199), (190, 199)], blocked=[(5, 5)]))
        grid.prepare()
        grid.set_region((20, 0), np.ones((150, 10)))
        Pathfinder(grid.for_size(2)).find((1, 1), (9, 9)), finder.distances([(1, 1), (2, 2)], [(9, 9), (190, 199)])
        grid.set_cost((3, 3), np.pi)
        grid.prepare(hierarchy=True)
        finder.find_many((1, 1), (199, 199))


def use_graphs():
    for seed in range(12):
        play(Network(np.random.default_rng(seed)))


def use_crowds():
    for kind in KINDS.values():
        for grid in kind(rubble(20, 0.01)), kind(swamp(20)):
            melee(grid, 150).run(20)
            marching(grid, scatter(grid, 150), scatter(grid, 1)).run(20)
            crowd = melee(grid, 30, budget=40)
            crowd.hold(0), crowd.follow([1, 2], 3), crowd.move_to([4, 5], (9, 9), within=2)
            for turn in range(12):
                grid.set_cost((5, turn), turn % 3) if grid.costs.shape == (20, 20) else crowd.stop(turn)
                (crowd := reloaded(crowd)).step()


def use_everything():
    for seed in range(10):
        play_game(seed)
    use_crowds()
