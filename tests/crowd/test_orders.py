"""Holding, stopping, following, zones, and orders that keep changing."""

import numpy as np
import pytest

from engine.pathing import Grid

from ..oracle import grid_oracle
from .scenes import KINDS, marching, patchy, rubble, scatter, sketch
from .validator import Checked


def steps_apart(cells, cell):
    return np.abs(np.asarray(cells) - cell).max(axis=-1)


def test_a_mover_goes_round_guards():
    crowd = Checked(Grid(np.ones((5, 7)), diagonal="never"))
    posts = [[3, y] for y in range(4)]
    crowd.hold(crowd.add(posts))
    crowd.move_to(crowd.add((0, 1)), (6, 1))
    frames = crowd.finish(12)
    assert (frames[:, :4] == posts).all() and frames[-1, 4].tolist() == [6, 1]


def test_a_guard_bars_a_corridor_until_it_is_stopped():
    crowd = marching(sketch("......./###.###"), [(0, 0), (3, 0)], [(6, 0), (3, 0)])
    crowd.hold(1)
    assert (crowd.run(60)[:, 1] == (3, 0)).all() and not crowd.arrived[0]
    crowd.stop(1)
    assert crowd.finish(60)[-1].tolist() == [[6, 0], [3, 0]]


@pytest.mark.parametrize("kind", KINDS)
def test_no_guard_moves_in_a_melee(kind):
    grid = KINDS[kind](rubble(24, 0.03))
    cells = scatter(grid, 180)
    crowd = marching(grid, cells[:80], cells[80:160])
    crowd.hold(crowd.add(cells[160:]))
    assert (crowd.finish()[:, 80:] == cells[160:]).all()
    assert (crowd.cells[:80] == cells[80:160]).all()


def test_a_unit_sent_to_a_guards_cell_stops_beside_it():
    crowd = Checked(Grid(np.ones((5, 9))))
    guard, walker = crowd.add([(6, 2), (0, 2)])
    crowd.hold(guard)
    crowd.move_to(walker, (6, 2))
    assert steps_apart(crowd.finish(20)[-1], (6, 2)).tolist() == [0, 1]


@pytest.mark.parametrize("order", ["hold", "stop"])
def test_a_halted_unit_stands_until_its_next_order(order):
    crowd = marching(sketch("." * 9), (0, 0), (8, 0))
    crowd.run(3)
    getattr(crowd, order)(0)
    assert (crowd.run(5) == (3, 0)).all() and crowd.arrived.all() and crowd.goals.tolist() == [[3, 0]]
    crowd.move_to(0, (8, 0))
    assert len(crowd.finish()) - 1 == 5


def test_workers_go_to_the_side_of_a_building_that_is_nearest_by_route():
    grid = sketch("........./.####.###/...##..../...##..../.########")
    crowd = Checked(grid)
    crowd.move_to(crowd.add((4, 0)), (3, 2), within=2)
    assert crowd.finish(20)[-1].tolist() == [[3, 0]]
    crowd.move_to(0, (3, 3), within=2)
    assert crowd.finish(20)[-1].tolist() == [[5, 3]]


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_worker_takes_the_cheapest_way_into_its_zone(seed):
    costs = patchy(40, seed)
    grid = Grid(costs, diagonal="never")
    start, goal = map(tuple, scatter(grid, 2, seed).tolist())
    crowd, oracle = Checked(grid), grid_oracle(costs, diagonal="never")
    crowd.move_to(crowd.add(start), goal, within=3)
    cells = list(dict.fromkeys(map(tuple, crowd.finish()[:, 0].tolist())))
    best = min(cost for cell, cost in oracle.costs_from(start).items() if np.abs(np.subtract(cell, goal)).sum() <= 3)
    assert sum(costs[y, x] for x, y in cells[1:]) == best


@pytest.mark.parametrize("count", [16, 40])
def test_workers_spread_round_a_building(count):
    costs = np.ones((30, 40))
    costs[14:17, 29:32] = 0
    crowd = Checked(Grid(costs))
    crowd.move_to(crowd.add(np.argwhere(np.ones((5, 8)))[:count]), (30, 15), within=2)
    assert (steps_apart(crowd.finish(300)[-1], (30, 15)) == 2).sum() == 16
    assert crowd.arrived.sum() == 16 and (crowd.run(20) == crowd.cells).all()


def test_a_zone_with_no_way_in_leaves_a_unit_stuck():
    crowd = Checked(sketch("..####."))
    crowd.move_to(crowd.add((0, 0)), (5, 0), within=1)
    crowd.step()
    assert crowd.stuck.all()
    crowd.move_to(0, (5, 0), within=10**20)
    assert crowd.finish(2)[-1].tolist() == [[0, 0]] and crowd.arrived.all()


@pytest.mark.parametrize("within", [1, 3])
def test_an_escort_keeps_up_and_never_pushes_its_leader(within):
    grid = Grid(np.ones((20, 90)))
    alone, escorted = (marching(grid, (5, 10), (80, 10), speed=0.5) for _ in range(2))
    escorted.follow(escorted.add([(0, y) for y in range(8, 14)]), 0, within=within)
    frames = escorted.run(200)
    assert np.array_equal(frames[:, :1], alone.run(200))
    assert steps_apart(frames[20:, 1:], frames[20:, :1]).max() <= within + 3
    assert steps_apart(frames[-1, 1:], (80, 10)).max() <= within and escorted.arrived.all()


def test_a_follower_that_is_pushed_does_not_push_its_leader():
    crowd = Checked(sketch("......."))
    pusher, follower, leader = crowd.add([(0, 0), (2, 0), (3, 0)])
    crowd.follow(follower, leader)
    crowd.move_to(pusher, (6, 0))
    assert (crowd.run(60)[:, leader] == (3, 0)).all()


def test_followers_stop_when_their_leader_is_removed():
    crowd = Checked(Grid(np.ones((3, 30))))
    crowd.add([(29, 0), (29, 2), (0, 0), (0, 2)])
    crowd.follow([2, 3], [0, 1])
    crowd.run(5)
    crowd.remove(0)
    assert crowd.finish(40)[-1, :, 0].tolist() == [29, 5, 28]


@pytest.mark.parametrize("period", [1, 3])
@pytest.mark.parametrize("count", [1, 60])
def test_a_goal_that_keeps_changing_hardly_slows_the_march(count, period):
    costs = patchy(300)
    costs[-2:, -2:] = 1
    grid = Grid(costs)
    starts = np.argwhere(costs[:40, :40])[::17][:count, ::-1]
    once, always = (Checked(grid, budget=4000) for _ in range(2))
    once.move_to(once.add(starts), (299, 299))
    ids = always.add(starts)
    for tick in range(150):
        if tick % period == 0:
            always.move_to(ids, (299 - tick // period % 2, 299))
        always.step()
    assert (always.cells - starts).sum() > 0.85 * (once.run(150)[-1] - starts).sum() > 50 * count


def test_a_new_goal_near_the_old_one_changes_only_the_end_of_the_route():
    grid = Grid(patchy(100, walls=0))
    crowd = marching(grid, (0, 0), (95, 95))
    crowd.step()
    old = crowd.path(0)
    crowd.move_to(0, (97, 94))
    crowd.step()
    new = crowd.path(0)
    kept = old[len(old) - 80 - 15 : -15].tolist()
    assert new[-1].tolist() == [97, 94] and all(cell in new.tolist() for cell in kept)


def test_an_idle_unit_is_not_bulldozed():
    crowd = Checked(Grid(np.ones((40, 40))))
    slow, idle = crowd.add([(10, 20), (15, 20)], speed=[0.25, 1])
    for _ in range(60):
        crowd.move_to(slow, crowd.cells[idle])
        assert steps_apart(crowd.run(10)[:, idle], (15, 20)).max() <= 2


@pytest.mark.parametrize(("speeds", "most"), [([1], 200), ([0.25], 600), ([0.25, 0.5, 1], 1200)])
def test_a_solid_block_settles_into_a_shuffle_of_itself(speeds, most):
    rng, block = np.random.default_rng(0), np.argwhere(np.ones((30, 30))) + 25
    crowd = marching(Grid(np.ones((80, 80))), block, rng.permutation(block), rng.choice(speeds, len(block)))
    assert np.array_equal(crowd.finish(most)[-1], crowd.goals)


def test_an_army_uses_the_width_of_a_pass():
    costs = np.ones((120, 200))
    costs[:50, 90:110] = costs[62:, 90:110] = 0
    starts = np.argwhere(np.ones((18, 18))) + np.array((0, 100))
    frames, alone = (marching(Grid(costs), cells, (185, 105)).finish() for cells in (starts, (0, 117)))
    lanes = np.bincount(frames[frames[..., 0] == 100][:, 1])
    assert (lanes > 10).sum() >= 6 and len(frames) < 1.4 * len(alone)


def test_the_last_of_a_group_goes_right_to_the_goal_when_its_order_is_repeated():
    crowd = Checked(Grid(np.ones((20, 30))))
    crowd.move_to(ids := crowd.add([(x, y) for x in range(6) for y in range(7)]), (20, 10))
    crowd.run(80)
    crowd.remove(np.delete(ids, steps_apart(crowd.cells, (20, 10)).argmax()))
    crowd.move_to(crowd.ids, (20, 10))
    crowd.run(20)
    assert crowd.cells.tolist() == [[20, 10]]
