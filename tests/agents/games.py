"""Seeded games that use every order and edit."""

import numpy as np
import shapely

from engine.pathing import NavMesh

from .scenes import KINDS, ranks, rubble, stage


def new_game(seed):
    """Make a seeded game, as the arguments of `act`."""
    world, agents, _ = stage(rubble(seed, terrain=seed % 4 == 0), KINDS[seed % 2])
    agents.add(ranks(2, 2, 8, 8, gap=4.5), speed=6)
    return world, agents, np.random.default_rng(seed), []


def use_traits(agents, rng, some, point, kind):
    if kind == -1:
        agents.change(some, team=rng.integers(0, 3, len(some)), layers=rng.choice([1, 1, 2, 3]))
    elif kind == -2:
        agents.change(some, acceleration=rng.choice([5, np.inf]), turn_rate=rng.choice([3, np.inf]), heading=point[0])
    elif kind == -3:
        agents.change(some[:9], radius=rng.choice([0.3, 0.7]), speed=rng.choice([0, 4, 6], len(some[:9])))
    elif kind == -4:
        agents.push(some, rng.normal(0, 2, (len(some), 2)), seconds=rng.choice([0.1, 1]))
    elif kind == -5:
        agents.patrol(some, point + rng.normal(0, 3, (3, 2)), queue=rng.random() < 0.5)
    else:
        agents.move_to(some, point, formation=kind == -6, queue=True)


def act(world, agents, rng, rocks):
    """Do one thing that a game might do."""
    ids, point, kind = agents.ids, rng.uniform(0, 39, 2), rng.integers(-7, 14)
    some = ids[rng.random(len(ids)) < rng.choice([0.1, 0.6])]
    if kind < 0:
        use_traits(agents, rng, some, point, kind)
    elif kind < 3:
        agents.move_to(some, point, formation=kind == 1, within=rng.choice([0, 3]))
    elif kind == 3:
        agents.move_to(some, rng.uniform(-5, 45, (len(some), 2)))
    elif kind == 4:
        agents.follow(some[some != ids[0]], ids[0])
    elif kind == 5:
        agents.hold(some[:5])
    elif kind == 6:
        agents.steer(some[:3], point - 20)
    elif kind == 7:
        agents.add(rng.uniform(0, 39, (5, 2)), radius=rng.choice([0.2, 0.7, 1.2]), speed=6)
    elif kind == 8:
        agents.remove(some[:4])
    elif kind == 9:
        agents.place(some[:2], point)
    elif isinstance(world, NavMesh):
        if rocks and kind == 10:
            world.remove_obstacle(rocks.pop(0))
        else:
            rocks.append(world.add_obstacle(shapely.Point(point).buffer(rng.uniform(0.3, 3), quad_segs=2)))
    elif kind == 10:
        world.set_edge(
            cell := point.astype(int), cell + np.array([1, 0]), rng.choice([np.inf, 5]), two_way=rng.random() < 0.5
        )
    elif kind == 11:
        world.add_link(point.astype(int), (39, rng.integers(39)), 1)
    else:
        world.set_region(point.astype(int).clip(0, 36), np.full((3, 3), rng.choice([0, 0, 1, 4])))
