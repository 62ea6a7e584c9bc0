"""Every public call of each part of the library, on maps of every kind."""

import numpy as np

from engine.pathing import Agents, FlowField, Grid, NavMesh, Pathfinder, PathQueue

from ..agents import test_storeys
from ..agents.games import act, new_game
from ..crowd.scenes import KINDS, marching, melee, rubble, scatter, swamp
from ..floors.towers import Tower
from ..kinds.cases import kind_case
from ..levels import test_baking
from ..mesh.levels import Level
from ..mesh.scenes import Scene
from ..voxels import test_crowds, test_exactness, test_interface, test_sight, test_smoothing
from ..worlds import random_case, reloaded, rooms, ruled_case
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
    for seed in range(16):
        case = ruled_case(seed, side=16)
        grid, (start, goal), some = case.grid, case.cells(2), case.cells(5)
        field = FlowField(grid, some, values=range(-2, 3), max_cost=50)
        for world in (grid, *([] if "layout" in case.options else [grid.for_size(2)])):
            for extra in ({goal: 1}, np.ones(case.costs.shape)):
                path = Pathfinder(world).find(start, goal, extra=extra, within=seed % 2, stop_at=some, partial=True)
                path.up_to(3), Pathfinder(world).find_many(some, goal, extra=extra)
            if "layout" not in case.options:
                world.smooth([path, path], blocked=some, radius=0.3)
        case.rule(), grid.set_cost(some, 2), grid.visible(start), grid.line_of_sight(start, some)
        field.directions(some), field.next_cells(some, blocked=some), grid.nearest_open(some)
    for seed in range(8):
        case = kind_case(seed, side=16)
        costed = case.grid.for_costs(case.factors())
        finders = [Pathfinder(world) for world in (costed, *([] if "layout" in case.options else [costed.for_size(2)]))]
        for turn in range(20):
            case.edit()
            finders[turn % len(finders)].find_nearest(case.cell(), case.cells(3), within=turn % 3, partial=True)
    for wrap in (None, "y"):
        floors, (start, goal) = (tower := Tower(0, wrap)).floors, tower.cells(2)
        floors.smooth(Pathfinder(floors).find_many(start, [goal], within=1, partial=True, extra=floors.costs))
        floors.nearest_open(start), floors.visible(start), FlowField(floors, goal).directions(start)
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
        play(network := Network(np.random.default_rng(seed)))
        graph, (start, goal) = network.grid, network.cells(2)
        field, queue = FlowField(graph, goal, values=[-1]), PathQueue(graph)
        for edge, cost in zip(network.edges.tolist(), [0, np.inf, None, 0.3], strict=False):
            graph.set_edge(*(network.names[end] for end in edge), cost)
            queue.request(start, goal, extra={goal: 1}, within=1, stop_at=[goal], allow_stale=True)
            queue.update(ms=99), field.path_from(start).up_to(1)


def use_crowds():
    for kind in KINDS.values():
        for grid in kind(rubble(20, 0.01)), kind(swamp(20)):
            melee(grid, 150).run(20)
            marching(grid, scatter(grid, 150), scatter(grid, 1)).run(20)
            crowd = melee(grid, 30, budget=40)
            grid.set_edge((3, 3), [(3, 4), (4, 3)], [np.inf, 2]) if grid.costs.shape == (20, 20) else None
            crowd.hold(0), crowd.follow([1, 2], 3), crowd.move_to([4, 5], (9, 9), within=2)
            for turn in range(12):
                grid.set_cost((5, turn), turn % 3) if grid.costs.shape == (20, 20) else crowd.stop(turn)
                (crowd := reloaded(crowd)).step()


def use_prepared_movers():
    for costs in rubble(40, 0.01), swamp(40), swamp(40) * np.pi:
        for hierarchy in (False, True):
            (grid := Grid(costs)).prepare(hierarchy=hierarchy)
            crowd, agents = melee(grid, 30), Agents(grid)
            crowd.hold(0), crowd.move_to([4, 5], (9, 9), within=2)
            agents.move_to(agents.add([(3, 3), (9, 9)], radius=[0.4, 0.9]), (35, 35))
            for turn in range(12):
                grid.set_cost((5, turn), turn % 3)
                crowd.step(), agents.step(0.1)


def use_meshes():
    for seed in range(8):
        level = Level(seed, 40)
        mesh, (start, goal), some = level.mesh(), level.points(2), np.array(level.points(14))
        for world in (mesh, mesh.for_radius(0.25), reloaded(mesh), NavMesh([])):
            finder, queue = Pathfinder(world), PathQueue(world)
            for _ in range(2):
                finder.find(start, goal).up_to(1), finder.find_many(some, goal, threads=2), finder.distances(some, some)
                finder.find_nearest(start, some, partial=True, max_cost=1), finder.find(start, (99, 0), partial=True)
                world.contains(some), world.nearest_open(some), world.connected(some, goal), world.raycast(start, some)
                queue.request(start, goal, allow_stale=True), queue.update(expansions=1)
                level.edit(mesh), world.prepare(), queue.update(ms=99), level.edit(mesh)
    for seed in range(4):
        scene = Scene(seed, ["obstacle", "ground", "door", "switch", "link"])
        wide = (mesh := scene.meshes[0]).for_radius(0.25).for_costs({1: 0})
        for _ in range(20):
            scene.edit(), Pathfinder(wide).find(*scene.points(2), partial=True).links
        mesh.prepare(), scene.edit(), scene.check(reloaded(mesh))


def use_agents():
    for seed in range(8):
        game = new_game(seed)
        for _ in range(30):
            act(*game)
            (game := reloaded(game))[1].step(0.2), game[1].path(game[1].ids[0])
        assert len(game[1].nearest_enemy(game[1].ids, 3)) == len(game[1].arrived) == len(game[1].headings)


def use_voxels():
    test_baking.test_a_baked_world_can_be_edited_and_pickled()
    for seed in range(6):
        for test in (getattr(test_exactness, name) for name in dir(test_exactness) if name.startswith("test_")):
            test(seed, False), test(seed, True)
        test_crowds.test_units_reach_their_own_goals_then_gather_then_surround_a_block(seed)
        test_crowds.test_a_game_with_edits_and_changing_orders_keeps_the_rules_and_outlasts_saving(seed)
    test_smoothing.test_paths_may_come_in_any_form_and_are_left_as_they_were()
    test_smoothing.test_every_line_can_be_walked_at_no_greater_cost(0)
    test_sight.test_a_line_is_stopped_by_every_block_that_it_touches(0)
    test_crowds.test_units_and_goals_keep_their_cells_while_the_world_streams_past()
    test_interface.test_a_long_flight_gives_the_same_path_however_it_is_sliced_and_outlives_edits()
    test_interface.test_positions_are_centres_for_fliers_and_feet_for_walkers()
    test_storeys.test_a_copy_plays_on_as_the_game_does_while_its_world_streams(1)
    test_storeys.test_two_groups_change_floors_and_gather_one_above_the_other(1)
    test_storeys.test_points_are_put_on_the_ground_in_the_levels_own_axes()


def use_everything():
    use_voxels()
    use_agents()
    use_meshes()
    for seed in range(10):
        play_game(seed)
    use_crowds()
    use_prepared_movers()
