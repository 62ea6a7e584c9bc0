"""Games with every number at the ends of its range are saved at random moments. The copies must play on alike."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, Graph, Grid, HexGrid, NavMesh, Pathfinder

from ..worlds import reloaded

SIDE = 10
COSTS, PRICES, AMOUNTS = (0, 1e-4, 1, 1, 6e4, 1e7), (0, 1e-4, 1e7), (1e-9, 1, 5, 1e9)


def cell(rng):
    return tuple(rng.integers(SIDE - 1, size=2).tolist())


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def new_grid(rng, *, for_agents=False):
    costs = rng.choice(pick(rng, COSTS, COSTS[1:], (1, 1, 1, 0), (1e7,), (1e-4,)), (SIDE, SIDE))
    if for_agents or rng.random() < 0.7:
        wrap = None if for_agents else pick(rng, None, "xy")
        return Grid(costs, diagonal=pick(rng, "never", "no_cut", "always"), diagonal_cost=pick(rng, 1, 2), wrap=wrap)
    return HexGrid(costs)


def edit_grid(grid, rng):
    (x, y), other, kind = cell(rng), cell(rng), rng.integers(4)
    if kind == 0:
        grid.set_edge((x, y), (x + 1, y), pick(rng, *PRICES, np.inf, None), two_way=rng.random() < 0.5)
    elif kind == 1 and (x, y) != other:
        grid.add_link((x, y), other, pick(rng, *PRICES), two_way=rng.random() < 0.5)
    else:
        grid.set_cost((x, y), pick(rng, *COSTS))


def new_mesh(rng):
    """The mesh, the size of its cells, and where they begin."""
    scale, shift = pick(rng, (1, 0), (1e-6, 0), (1e7, 0), (1, 1e6), (1e8, -1e15))
    return NavMesh(np.array([(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)]) * scale + shift), scale, shift


def edit_mesh(mesh, scale, shift, rng):
    mesh.add_obstacle((rng.uniform(0, SIDE - 2, 2) + rng.uniform(0, 2, (3, 2))) * scale + shift)


def grid_game(rng):
    def turn(game, rng):
        grid = game[0]
        edit_grid(grid, rng)
        if rng.random() < 0.2:
            pick(rng, *game).prepare(hierarchy=rng.random() < 0.5)
        costs = [Pathfinder(each).find(cell(rng), cell(rng)).cost for each in game]
        return (
            [f"{cost:.5e}" for cost in costs],
            grid.links,
            grid.edges,
            grid.version,
            [each.costs.tolist() for each in game],
        )

    grid = new_grid(rng)
    return [grid, *([grid.for_size(2)] if type(grid) is Grid else [])], turn


def graph_game(rng):
    def turn(graph, rng):
        graph.set_edge(*edges[rng.integers(len(edges))], pick(rng, 0, 1e15, np.inf, None))
        return Pathfinder(graph).distances(range(20), range(20)).tolist()

    edges = np.column_stack([nodes := rng.integers(19, size=40), nodes + rng.integers(1, 20 - nodes)])
    positions = pick(rng, None, rng.random((20, 2)) * 1e15, np.zeros((20, 3)))
    return Graph(
        edges, rng.choice([0, 1, 1e15, np.inf], 40), directed=rng.random() < 0.5, positions=positions, size=20
    ), turn


def mesh_game(rng):
    def turn(game, rng):
        edit_mesh(game[0], scale, shift, rng)
        ends = rng.uniform(0, SIDE, (2, 2)) * scale + shift
        return [f"{Pathfinder(each).find(*ends).cost:.6e}" for each in game]

    mesh, scale, shift = new_mesh(rng)
    return [mesh, mesh.for_radius(pick(rng, 1e-300, 0.3, 1e3) * scale)], turn


def crowd_game(rng):
    def turn(game, rng):
        (grid, crowd), kind = game, rng.integers(8)
        some = crowd.ids[1:][rng.random(len(crowd) - 1) < 0.4]
        if kind < 2:
            crowd.move_to(some, cell(rng), within=pick(rng, 0, 0, 2, 2**62))
        elif kind == 2:
            crowd.follow(some, crowd.ids[0], within=pick(rng, 1, 2**62))
        elif kind == 3:
            crowd.hold(some)
        elif kind == 4:
            crowd.set_speed(some, pick(rng, *AMOUNTS))
        elif kind == 5:
            crowd.remove(some[:1])
        else:
            edit_grid(grid, rng)
        crowd.step()
        return crowd.positions(0.5).tolist(), crowd.arrived.tolist(), crowd.stuck.tolist(), crowd.goals.tolist()

    crowd = Crowd(grid := new_grid(rng), seed=pick(rng, 0, 2**200), budget=pick(rng, None, 1, 2**200))
    cells = rng.permutation(np.argwhere(np.isfinite(grid.costs)))[:20, ::-1]
    crowd.add(cells, rng.choice(AMOUNTS, len(cells)))
    return (grid, crowd), turn


def agents_game(rng, is_mesh=False):
    def points(rng, count):
        return rng.uniform(0, SIDE - 1, (count, 2)) * scale + shift

    def add(agents, rng, count):
        traits = {
            "radius": pick(rng, 0.05, 0.4, 0.4, 1.3) * scale,
            "speed": np.clip(pick(rng, *AMOUNTS) * scale, 1e-9, 1e9),
        }
        agents.add(points(rng, count), mass=pick(rng, *AMOUNTS), **traits)

    def turn(game, rng):
        (world, agents), kind = game, rng.integers(10)
        some = agents.ids[1:][rng.random(len(agents) - 1) < 0.4]
        if kind < 2:
            goal = pick(rng, points(rng, 1)[0], points(rng, 1)[0], (1e15, -1e15))
            agents.move_to(some, goal, within=pick(rng, 0, 0, 1e15), formation=kind == 1)
        elif kind == 2:
            agents.follow(some, agents.ids[0], within=pick(rng, 0, 1e15))
        elif kind < 5:
            agents.hold(some[:3])
        elif kind == 5:
            agents.steer(some[:2], pick(rng, (1e15, 1e15), (1e-300, 0), (-scale, scale)))
        elif kind == 6:
            agents.remove(some)
        elif kind == 7:
            add(agents, rng, 3)
        else:
            edit_mesh(world, scale, shift, rng) if is_mesh else edit_grid(world, rng)
        agents.step(pick(rng, 1e-300, 1e-9, 1 / 30, 1 / 30, 1 / 30))
        return agents.positions.tolist(), agents.velocities.tolist(), agents.arrived.tolist(), agents.stuck.tolist()

    world, scale, shift = new_mesh(rng) if is_mesh else (new_grid(rng, for_agents=True), 1, 0)
    add(agents := Agents(world, seed=pick(rng, 0, 2**200)), rng, 8)
    return (world, agents), turn


GAMES = [grid_game, graph_game, mesh_game, crowd_game, agents_game, lambda rng: agents_game(rng, True)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("kind", range(len(GAMES)))
def test_a_copy_from_any_moment_plays_on_as_the_original_does(kind, seed):
    game, turn = GAMES[kind](rng := np.random.default_rng(seed))
    copy = reloaded(game)
    for moment in range(16):
        if rng.random() < 0.3:
            copy = reloaded(game)
        assert turn(copy, np.random.default_rng([seed, moment])) == turn(game, np.random.default_rng([seed, moment]))


@pytest.mark.parametrize("seed", range(2))
def test_a_copy_of_a_packed_room_plays_on_as_the_original_does(seed):
    rng, agents = np.random.default_rng(seed), Agents(Grid(np.ones((8, 8))))
    ids = agents.add(rng.uniform(0, 7, (200, 2)), radius=rng.choice([0.2, 0.4], 200), speed=4)
    for _ in range(12):
        agents.move_to(ids[rng.random(200) < 0.3], rng.uniform(0, 7, 2))
        copy = reloaded(agents)
        agents.step(0.2), copy.step(0.2)
        assert np.array_equal(copy.positions, agents.positions)


def test_the_releases_save_of_an_agent_that_holds_on_dear_ground_opens():
    grid, agents = pickle.loads((Path(__file__).with_name("samples") / "dear-hold-v1.pickle").read_bytes())
    assert grid.costs.max() == 60_000 and agents.positions[0].tolist() == [2, 1]
    agents.step(3)
    assert agents.arrived.all() and agents.positions.tolist() == [[2, 1], [4, 1]]


def test_a_big_agent_can_join_while_another_holds_on_dear_ground():
    agents = Agents(Grid(np.full((6, 6), 1e7)))
    agents.hold(agents.add((1, 1)))
    agents.step(0.1)
    agents.add((4, 4), radius=0.9)
    assert reloaded(agents).positions.tolist() == [[1, 1], [4, 4]]
