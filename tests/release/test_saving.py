"""Maps in saved games: pickled, copied, and opened by later releases."""

import copy
import math
import pickle
import pickletools
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from engine.pathing import Crowd, FlowField, Graph, Grid, HexGrid, Pathfinder
from engine.pathing._core import saving
from engine.pathing._maps.base import space_of

from ..worlds import random_case, reloaded, rooms, same

SAMPLES = Path(__file__).parent / "samples"
INF = math.inf


every_way = pytest.mark.parametrize("clone", [reloaded, copy.copy, copy.deepcopy])
deep_ways = pytest.mark.parametrize("clone", [reloaded, copy.deepcopy])


class Level(Grid):
    """A game's own map, with a constructor of its own and attributes that lead back to it."""

    __slots__ = ("turn",)

    def __init__(self, name):
        super().__init__(rooms(17), diagonal="cut")
        self.name, self._treasure, self.turn = name, [(4, 4)], 7
        self.finder, self.for_tanks, self.way_out = Pathfinder(self), self.for_size(2), FlowField(self, (12, 12))


class Board(HexGrid):
    """It leaves out of its saves something that cannot be pickled, in the usual way."""

    def __init__(self):
        super().__init__(np.ones((3, 4)), layout="even-q")
        self.window, self._score = threading.Lock(), 3

    def __getstate__(self):
        state = super().__getstate__()
        del state["window"]
        return state


class Roads(Graph):
    def __init__(self):
        super().__init__([(0, 1), (1, 2)], [2, 3])
        self._tolls = {1: 5}


def outline(grid):
    """All that a grid was told."""
    options = [getattr(grid, name, None) for name in ("diagonal", "diagonal_cost", "wrap", "layout")]
    place = grid.tile_size, grid.origin, grid.to_world((0, 1)).tolist()
    return type(grid), grid.costs.tolist(), sorted(grid.links), grid.version, options, place


def busy_case(seed):
    case = random_case(seed, side=14)
    for _ in range(5):
        case.edit()
    case.grid.set_placement((32, 16), (5, -7), y_up=seed % 2, isometric=seed % 3 == 0 and "layout" not in case.options)
    if seed % 4 < 2:
        case.grid.prepare()
    return case


def town():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("inn", "mill", 2.5), ("mill", ("gate", 1), 1), ("inn", ("gate", 1), 4)])
    graph.add_node("well")
    return Graph.from_networkx(graph, positions={"inn": (0, 0), "mill": (1, 0), ("gate", 1): (2, 0), "well": (1, 1)})


@every_way
@pytest.mark.parametrize("seed", range(16))
def test_a_cloned_grid_gives_the_same_paths_and_then_goes_its_own_way(clone, seed):
    case = busy_case(seed)
    original, twin, before = case.grid, clone(case.grid), outline(case.grid)
    assert outline(twin) == before
    starts, goals = case.cells(10), case.cells(10)
    assert all(map(same, Pathfinder(twin).find_many(starts, goals), Pathfinder(original).find_many(starts, goals)))
    case.grid = twin
    for start, goal in zip(starts, goals, strict=True):
        case.edit()
        case.oracle().check(Pathfinder(twin).find(start, goal), start, goal)
    assert outline(original) == before


@every_way
def test_a_clone_remembers_which_links_were_added_as_two_way(clone):
    grid = Grid(np.ones((1, 6)))
    grid.add_link((0, 0), (5, 0), 1, two_way=True)
    grid.add_link((1, 0), (4, 0), 1)
    grid.add_link((4, 0), (1, 0), 1)
    twin = clone(grid)
    twin.remove_link((5, 0), (0, 0))
    twin.remove_link((1, 0), (4, 0))
    assert twin.links == (((4, 0), (1, 0), 1),)


@every_way
@pytest.mark.parametrize("size", [None, 1])
def test_a_prepared_map_comes_back_prepared(clone, size):
    costs = np.ones((40, 40))
    costs[:-1, 20] = 0
    grid = Grid(costs).for_size(size) if size else Grid(costs)

    def work(world):
        return Pathfinder(world, method="cells").find((15, 0), (25, 0)).stats.expanded

    unprepared = work(grid)
    grid.prepare()
    assert work(clone(clone(grid))) == work(grid) < unprepared


@deep_ways
def test_a_sized_grid_still_follows_its_parent(clone):
    grid = Grid(np.ones((2, 6)))
    grid.add_link((0, 0), (4, 0), 9)
    sized, parent = clone((grid.for_size(2), grid))
    assert sized is parent.for_size(2) and outline(sized) == outline(grid.for_size(2))
    parent.set_cost((2, 1), 0)
    assert [Pathfinder(world).find((0, 0), (4, 0)).cost for world in (sized, grid.for_size(2))] == [9, 4]
    with pytest.raises(TypeError, match="read-only"):
        sized.set_cost((0, 0), 2)


@every_way
def test_a_cloned_graph_keeps_its_labels_directions_and_positions(clone):
    check_town(clone(town()))


def check_town(graph):
    finder = Pathfinder(graph)
    assert (type(graph), graph.directed) == (Graph, True)
    assert graph.nodes.tolist() == ["inn", "mill", ("gate", 1), "well"]
    path = finder.find("inn", ("gate", 1))
    assert (list(path), path.cost) == (["inn", "mill", ("gate", 1)], 3.5)
    assert not finder.find("mill", "inn")
    assert finder.find("inn", ("gate", 1), blocked=["mill"]).cost == 4
    assert list(finder.find("inn", "well", partial=True)) == ["inn", "mill"]


@deep_ways
@pytest.mark.parametrize("entry", ["finder", "for_tanks", "way_out"])
def test_a_subclass_keeps_attributes_that_refer_back_to_it(clone, entry):
    level = Level("crypt")
    part, twin = clone((getattr(level, entry), level))
    assert type(part) is type(getattr(level, entry)) and outline(twin) == outline(level)
    assert (twin.name, twin._treasure, twin.turn) == ("crypt", [(4, 4)], 7)
    assert twin.finder.grid is twin and twin.for_tanks is twin.for_size(2)
    twin.set_cost((12, 12), 0)
    assert not twin.way_out.path_from((1, 1)) and level.way_out.path_from((1, 1))


@every_way
def test_a_subclass_chooses_what_else_is_saved(clone):
    board, roads = clone(Board()), clone(Roads())
    assert (type(board), board.layout, board._score, hasattr(board, "window")) == (Board, "even-q", 3, False)
    assert (type(roads), roads._tolls, Pathfinder(roads).find(2, 0).cost) == (Roads, {1: 5}, 5)


def test_a_games_own_attributes_are_not_sent_to_workers():
    level = Level("crypt")
    level.window = threading.Lock()
    with ThreadPoolExecutor(1) as pool:
        for finder in (level.finder, Pathfinder(level.for_tanks)):
            assert same(finder.find_many((1, 1), (5, 3), executor=pool)[0], finder.find((1, 1), (5, 3)))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_pickle_protocol_works(protocol):
    grid = busy_case(4).grid
    assert outline(reloaded(grid, protocol)) == outline(grid)
    check_town(reloaded(town(), protocol))


@pytest.mark.parametrize("kind", [Grid, HexGrid, Graph, "sized", "costed"])
def test_a_save_holds_no_derived_table_and_names_no_private_module(kind):
    if kind is Graph:
        world, ends = Graph([(node, node + 1) for node in range(500)], 1), (0, 500)
    elif kind == "costed":
        world, ends = HexGrid(rooms(64), kinds=np.eye(64, dtype=int)).for_costs({1: 2}), ((1, 1), (4, 5))
    else:
        world, ends = Grid(rooms(64)).for_size(2) if kind == "sized" else kind(rooms(64)), ((1, 1), (4, 5))
    unused = pickle.dumps(world)
    world.prepare()
    assert Pathfinder(world).find(*ends)
    saved = pickle.dumps(world)
    assert len(saved) == len(unused) < 10_000
    words = {word for _, word, _ in pickletools.genops(saved) if isinstance(word, str)}
    assert {word for word in words if "." in word} == {"engine.pathing"}
    assert {word for word in words if word.startswith("_")} <= {"_from_record", "_restore_size", "_restore_costs"}


@pytest.mark.parametrize("world", [Grid([[1]]), HexGrid([[1]]), Graph([], 1), Grid([[1]]).for_size(2)])
def test_a_save_from_a_newer_release_is_refused_clearly(world, monkeypatch):
    kind = saving.GRAPH_FORMAT if isinstance(world, Graph) else saving.GRID_FORMAT
    with monkeypatch.context() as later:
        later.setattr(kind, "migrations", (*kind.migrations, dict))
        saved = pickle.dumps(world)
    with pytest.raises(
        ValueError, match=rf"saved in format {kind.version + 1}, but .* reads format {kind.version}; upgrade"
    ):
        pickle.loads(saved)


def test_a_later_format_of_one_kind_migrates_its_own_saves_and_leaves_the_others_alone(monkeypatch):
    def turn_round(record):
        return record | {"shape": record["shape"][::-1]}

    grid = Grid(np.ones((2, 5)))
    saves = [pickle.dumps(value) for value in (grid, town(), Crowd(Grid(np.ones((3, 3)))))]
    monkeypatch.setattr(saving.GRID_FORMAT, "migrations", (*saving.GRID_FORMAT.migrations, turn_round))
    migrated, graph, crowd = map(pickle.loads, saves)
    assert migrated.costs.shape == (5, 2) and reloaded(grid).costs.shape == (2, 5) and len(crowd) == 0
    check_town(graph)


def test_results_saved_by_the_first_release_open():
    path, batch, reach, field, finder = sample("results")
    assert (list(path), path.cost, path.stats.expanded > 0) == ([(0, 0), (1, 0), (2, 0)], 3, True)
    assert batch.costs.tolist() == [3, INF] and same(batch[0], path) and same(reach.path_to((2, 0)), path)
    assert field.next_cells((0, 0)).tolist() == [1, 0] and same(finder.find((0, 0), (2, 0)), path)


def sample(name):
    """A file that the first release wrote. These are never written again."""
    return pickle.loads((SAMPLES / f"{name}-v1.pickle").read_bytes())


def test_a_version_1_grid_opens_whole():
    grid, sized = sample("grid")
    assert (type(grid), grid.costs.tolist()) == (Grid, [[1, 2, INF, 1], [1, 0.5, INF, 1], [3, 1, INF, 7]])
    assert (grid.diagonal, grid.diagonal_cost, grid.wrap, grid.version, grid.name) == ("cut", 1.5, "y", 3, "crypt")
    assert sorted(grid.links) == [((0, 0), (3, 2), 4), ((1, 1), (3, 0), 2), ((3, 0), (1, 1), 2)]
    assert (grid.tile_size, grid.origin, grid.to_world((0, 0)).tolist()) == ((32, 16), (5, -7), [53, 41])
    assert Pathfinder(grid).find((0, 0), (3, 1)).cost == 3.75
    assert sized is grid.for_size(2) and sized.costs[:, 0].tolist() == [2, 3, 3]
    grid.remove_link((3, 0), (1, 1))
    assert grid.links == (((0, 0), (3, 2), 4),)


def test_a_version_1_hex_grid_opens_whole():
    grid = sample("hexgrid")
    assert (type(grid), grid.costs.tolist(), grid.layout) == (HexGrid, [[1, INF, 2], [4, 1, 1]], "even-q")
    assert (grid.links, grid.version) == ((((2, 0), (0, 0), 0.5),), 1)
    assert (grid.tile_size, grid.origin) == ((20, 20), (1, 2))
    assert list(Pathfinder(grid).find((0, 0), (2, 0))) == [(0, 0), (1, 1), (2, 0)]


def test_a_version_1_graph_opens_whole():
    check_town(sample("graph"))


def test_version_2_maps_open_with_their_hierarchies():
    grid, sized, hexes, graph = pickle.loads((SAMPLES / "maps-v2.pickle").read_bytes())
    assert all(space_of(each).tables.preparation.max_bytes == 2**31 for each in (grid, sized, hexes, graph))
    assert grid.costs.tolist() == [[1, 2, 1], [1, 1, 3]] and sized is grid.for_size(2) and hexes.layout == "even-r"
    assert (Pathfinder(grid).find((0, 0), (2, 0)).cost, Pathfinder(graph).find(0, 2).cost) == (3, 5)


def test_version_3_maps_open_with_their_edges_and_results_with_their_costs():
    grid, graph, crowd, field, path, batch, reach = pickle.loads((SAMPLES / "rules-v3.pickle").read_bytes())
    assert grid.edges == (((0, 0), (1, 0), INF), ((0, 1), (1, 1), 0.5)) and Pathfinder(graph).find(0, 2).cost == 9
    assert field.costs.tolist() == [[0.5, -2], [-0.5, -1]]
    for each in (path, batch[0], reach.path_to((1, 0))):
        assert each.costs.tolist() == [0, 1, 1.5, 2.5]
    for _ in range(4):
        crowd.step()
    assert crowd.cells.tolist() == [[1, 0]]


def test_version_4_maps_and_a_version_2_mesh_open_with_their_edits():
    grid, sized, graph, mesh, slim = pickle.loads((SAMPLES / "envelopes-v4.pickle").read_bytes())
    assert sized is grid.for_size(2) and slim is mesh.for_radius(0.5)
    assert all(space_of(each).tables.preparation.envelope.lowerings for each in (grid, sized, graph))
    finder = Pathfinder(grid)
    assert [finder.find((7, 1), (9, 1)).cost, finder.find((1, 1), (15, 15)).cost, grid.costs[4, 8]] == [2, 3, INF]
    assert (Pathfinder(sized).find((6, 1), (9, 1)).cost, Pathfinder(graph).find(0, 2).cost) == (3, 4)
    assert Pathfinder(mesh).find((0, 0), (8, 0)).cost == 10
    assert Pathfinder(slim).find((1, 1), (7, 1)).cost == pytest.approx(7.869, abs=0.01)


def test_a_version_3_mesh_opens_with_every_feature():
    mesh, wide, wader, path = pickle.loads((SAMPLES / "mesh-v3.pickle").read_bytes())
    assert wide is mesh.for_radius(0.25) and wader is mesh.for_costs({1: 0.5, 2: 0}) and mesh.version == 8
    assert mesh.links == (((12, 1), (20, 1), 2), ((20, 1), (12, 1), 2)) and wader.links == ()
    assert (path.cost, path.links.tolist()) == (pytest.approx(18), [False] * (len(path) - 3) + [True, False])
    assert Pathfinder(mesh).find((1, 1), (21, 1)).points.tolist() == path.points.tolist()
    assert Pathfinder(wader).find((1, 1), (11, 1)).cost == pytest.approx(11) and not wader.connected((1, 1), (21, 1))
    assert mesh.contains([(1.5, 3.5), (6.5, 1), (6.5, 3.5), (11, 1)]).tolist() == [False, True, False, True]
    mesh.set_open([2, 3], [False, True])
    assert wide.connected((1, 1), (21, 1)) and not wide.line_of_sight((5, 1), (8, 1))
    assert mesh.add_ground([(6, 2), (12, 2), (12, 3), (6, 3)]) == 5 and not mesh.contains((6.5, 2.5))


def test_version_5_grids_open_with_their_kinds():
    grid, costed, sized, hexes, dear, path = pickle.loads((SAMPLES / "kinds-v5.pickle").read_bytes())
    assert (grid.kinds.tolist(), grid.link_kinds, path.goal_index) == ([[0, 1, 2, 0], [0, 0, 0, 0]], (3, 3), 1)
    assert costed is grid.for_costs({1: 3, 2: 0, 3: 20}) and sized is costed.for_size(2)
    assert space_of(costed).tables.preparation.envelope.lowerings and sized.costs[0].tolist() == [6, INF, INF, INF]
    assert Pathfinder(costed).find((0, 0), (3, 0)).cost == pytest.approx(3 + 2**0.5)
    assert dear is hexes.for_costs({255: 2}) and dear.costs.tolist() == [[1, 2]]


def test_version_6_agents_go_on_from_a_march_and_from_a_jam_in_a_lane():
    agents = pickle.loads((SAMPLES / "agents-v6.pickle").read_bytes())
    agents.step(40)
    assert agents.arrived.all()
    assert agents.positions == pytest.approx(np.array([(25, 2), (27, 2), (25, 9), (4, 9)]), abs=0.1)


def test_older_saves_have_kind_0_everywhere_and_no_goal_index():
    grid, _ = sample("grid")
    assert not grid.kinds.any() and grid.link_kinds == (0, 0, 0) and grid.for_costs({0: 0}).links == ()
    assert sample("results")[0].goal_index is None
    assert pickle.loads((SAMPLES / "rules-v3.pickle").read_bytes())[4].goal_index is None


def test_a_save_keeps_a_games_own_attribute_called_kinds_apart_from_the_grids():
    grid = Grid([[1]])
    vars(grid)["kinds"] = ["grass"]
    twin = reloaded(grid)
    assert (vars(twin)["kinds"], twin.kinds.tolist(), twin.for_costs({0: 2}).costs.tolist()) == (
        ["grass"],
        [[0]],
        [[2]],
    )


def test_a_version_1_path_says_that_it_has_no_costs():
    path = next(each for each in sample("results") if type(each).__name__ == "Path" and len(each) > 1)
    with pytest.raises(ValueError, match="kept no costs"):
        path.up_to(1)
