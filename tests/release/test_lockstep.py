"""Whole games give the same bits on every platform. `scripts/platforms.py` runs these as Windows and on ARM.

A digest changes when the library plays differently. Lockstep games must then upgrade all their players together, so
say that in the changelog when you record a new one.
"""

import hashlib
import random

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, FlowField, Grid, NavMesh, Pathfinder, PathQueue, VoxelGrid

SIDE = 48


class Dice(random.Random):
    """Python keeps the sequence of `random()` the same in every version, which numpy does not promise for its own."""

    def points(self, count, side=SIDE - 1):
        return np.array([self.random() * side for _ in range(2 * count)]).reshape(count, 2)

    def cells(self, count):
        return self.points(count, SIDE).astype(int)

    def rock(self):
        return self.points(1) + self.points(3, 7)

    def terrain(self):
        costs = np.ones((SIDE, SIDE))
        for turn, (x, y) in enumerate(self.cells(40)):
            costs[y : y + 2 + turn % 5, x : x + 2 + turn % 4] = (0, 0, 2, 3.7)[turn % 4]
        return Grid(costs)

    def hills(self):
        ground = 1 + (np.add.outer(np.arange(SIDE) // 5, np.arange(SIDE) // 7) % 3)
        for x, y in self.cells(40):
            ground[y : y + 3, x : x + 2] += 3
        return VoxelGrid(np.arange(16)[:, None, None] < ground)

    def level(self):
        return NavMesh([(0, 0), (SIDE, 1), (SIDE + 1, SIDE), (-1, SIDE)], [self.rock() for _ in range(25)])


def grid_game(dice):
    grid = dice.terrain()
    grid.prepare(hierarchy=True)
    grid.prepare()
    finder, queue, field = Pathfinder(grid), PathQueue(grid), FlowField(grid, grid.nearest_open((9, 9)))
    for turn in range(60):
        start, goal, edited, *others = dice.cells(9)
        grid.set_cost(edited, turn % 4 * 1.3)
        ticket = queue.request(start, goal)
        while not ticket.done:
            yield len(queue.update(expansions=200))
        paths = ticket.path, finder.find(start, goal, blocked=others, partial=True), finder.find_nearest(start, others)
        for path in paths:
            yield from (path.cells, path.cost)
        yield field.directions(dice.points(5))


def furnish(mesh, dice, turn):
    """From the fourth turn on, add doors, a link, some ground, and then areas."""
    if turn == 4:
        mesh.set_open(mesh.add_door([dice.rock(), dice.rock()]), [True, False])
    elif turn == 5:
        mesh.add_link(*mesh.nearest_open(dice.points(2)), 3, two_way=True)
    elif turn == 6:
        mesh.add_ground([(-9, 3), (5, 4), (-7, 30)])
    elif turn > 6:
        mesh.add_area(dice.points(1, 30) + dice.points(3, 18), (0.6, 3.7)[turn % 2])


def mesh_game(dice):
    mesh = dice.level()
    finders = [Pathfinder(each) for each in (mesh, mesh.for_radius(0.7))]
    for turn in range(20):
        mesh.add_obstacle(dice.rock())
        furnish(mesh, dice, turn)
        for finder in finders:
            start, goal = finder.grid.nearest_open(dice.points(2))
            for path in (finder.find(start, goal), finder.find(start, goal, partial=True, max_cost=9)):
                yield from (path.points, path.costs)
    yield finders[1].grid.triangles


def crowd_game(dice):
    grid = dice.terrain()
    crowd = Crowd(grid, seed=1)
    ids = crowd.add(np.unique(grid.nearest_open(dice.cells(150)), axis=0))
    for tick in range(200):
        if tick % 50 == 0:
            crowd.move_to(ids[::2], dice.cells(1)[0])
            crowd.move_to(ids[1::2], dice.cells(len(ids) // 2))
        grid.set_cost(dice.cells(1), tick % 3)
        crowd.step()
        yield crowd.cells


def voxels_game(dice):
    world = dice.hills()
    walkers = world.for_walkers(costs={2: 3.7})
    walkers.prepare(hierarchy=True)
    crowd = Crowd(walkers, seed=1)
    ids = crowd.add(np.unique(walkers.nearest_open(np.insert(dice.cells(40), 2, 1, axis=1)), axis=0))
    for tick in range(100):
        start, goal, edited = walkers.nearest_open(np.insert(dice.cells(3), 2, 1, axis=1))
        if tick % 40 == 0:
            crowd.move_to(ids, goal)
        for path in (Pathfinder(each).find(start, goal, partial=True) for each in (world, walkers)):
            yield from (path.cells, path.cost)
        world.set_block(edited - (0, 0, tick % 2), tick % 3)
        crowd.step()
        yield crowd.positions(0.5)


def baking_game(dice):
    vertices = np.column_stack([dice.points(60, 9), dice.points(60, 4)[:, 0]])
    world = VoxelGrid.from_triangles(
        vertices, np.arange(60).reshape(-1, 4), cell_size=0.3, cell_height=0.2, max_slope=37
    )
    yield world.blocks_at(np.indices((32, 32, 22)).reshape(3, -1).T - 1)


def storeys_game(dice):
    world = dice.hills()
    world.set_region((10, 10, 9), np.ones((1, 20, 20)))
    walkers = world.for_walkers(costs={2: 3.7})
    agents = Agents(walkers, seed=1)
    ids = agents.add(np.insert(dice.points(40), 2, 3, axis=1), radius=np.resize([0.3, 0.7, 1.2], 40), speed=6)
    for step in range(200):
        if step % 100 == 0:
            agents.move_to(ids[:20], (*dice.points(1)[0], 3), within=step / 50)
            agents.follow(ids[20:], ids[0])
        if step % 20 == 0:
            world.set_block(np.insert(dice.cells(9), 2, 2, axis=1), step % 3)
        agents.step(1 / 30)
        yield agents.positions


def agents_game(dice, world):
    agents = Agents(world, seed=1)
    points = dice.points(60).repeat(2, axis=0)  # Two on one point part by chance.
    ids = agents.add(points, radius=np.resize([0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.8], len(points)), speed=6)
    for step in range(400):
        if step % 200 == 0:
            agents.hold(ids[:2])
            agents.follow(ids[2:10], ids[10])
            agents.move_to(ids[10:40], dice.points(1)[0], formation=True)
            agents.move_to(ids[40:], dice.points(2).repeat(40, axis=0))
            agents.change(ids[60:90], team=1 + step // 200, acceleration=9, turn_rate=3, heading=1)
            agents.patrol(ids[85:95], dice.points(3))
            agents.push(ids[::7], dice.points(1, 3)[0])
        if step % 30 == 0 and isinstance(world, NavMesh):
            furnish(world, dice, step // 30)
        if step % 50 == 0:
            world.add_obstacle(dice.rock()) if isinstance(world, NavMesh) else world.set_cost(dice.cells(9), 0)
        agents.step(1 / 30)
        yield from (agents.positions, agents.headings, agents.nearest_enemy(ids, 5))


GAMES = {
    "grid": (grid_game, "7c8e67ba4382ed04"),
    "mesh": (mesh_game, "a417d7e36ee1abc5"),
    "crowd": (crowd_game, "0d3ff78458db45c0"),
    "voxels": (voxels_game, "5eeb333d5aafc232"),
    "baking": (baking_game, "b621a399cc1c0220"),
    "agents among voxels": (storeys_game, "d201b579eb7d46db"),
    "agents on a grid": (lambda dice: agents_game(dice, dice.terrain()), "844ae0795db2f48d"),
    "agents on a mesh": (lambda dice: agents_game(dice, dice.level()), "c0ed7913ebfd8cff"),
}


@pytest.mark.parametrize("name", GAMES)
def test_a_game_has_the_recorded_digest(name):
    (game, recorded), digest = GAMES[name], hashlib.sha256()
    for values in game(Dice(0)):
        digest.update(np.asarray(values, "<f8").tobytes())
    assert digest.hexdigest()[:16] == recorded
