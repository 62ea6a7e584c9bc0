"""A user's program, for mypy. It must refuse each line that ends in `# wrong`, and no other."""

from collections.abc import Hashable
from typing import assert_type

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from engine.pathing import (
    Agents,
    CellLike,
    CellsLike,
    Crowd,
    Floors,
    FlowField,
    Graph,
    Grid,
    HexGrid,
    NavMesh,
    Path,
    Pathfinder,
    PathQueue,
    Status,
    load_map,
    load_mesh,
)

Cell = tuple[int, int]


class Level(Grid):
    name = "crypt"


def walk(finder: Pathfinder[Grid], start: CellLike, others: CellsLike) -> list[Cell]:
    return list(finder.find(start, (0, 0), blocked=others))


def unparameterised(finder: Pathfinder, path: Path) -> float:
    return finder.find(path[0], path[-1]).cost


def on_grids() -> None:
    grid = Grid(np.ones((4, 4)), diagonal="never", wrap="x")
    finder, cells = Pathfinder(grid, method="cells"), np.array([[0, 1], [2, 3]])
    path = finder.find((0, 0), [3, 3], blocked={(1, 1)}, partial=True, max_cost=9)
    assert_type(path[0], Cell)
    assert_type(path[1:], list[Cell])
    assert_type(path.cells, NDArray[np.int32])
    assert_type(path.status, Status)
    assert_type(Pathfinder(Level.from_walls([[0]], diagonal="cut")).grid, Level)
    assert_type(finder.find(cells[0], tuple(cells[1]), blocked=cells)[0], Cell)
    assert_type(finder.find((np.int32(1), 2), path[-1], blocked=path, max_cost=np.float32(2))[0], Cell)
    assert_type(finder.find_many(cells, (1, 1), threads=2)[0][0], Cell)
    assert_type(finder.find_nearest((0, 0), [(1, 1), (2, 2)])[-1], Cell)
    assert_type(list(finder.reachable((0, 0), 3)), list[Cell])
    assert_type(finder.trace((0, 0), (1, 1)).path, Path[Cell] | None)
    assert_type(PathQueue(grid).request((0, 0), (1, 1), 2).path, Path[Cell] | None)
    assert_type(FlowField(grid, [(1, 1)]).next_cells(cells), NDArray[np.int32])
    assert_type(FlowField(grid, (1, 1)).path_from((0, 0))[0], Cell)
    assert_type(Pathfinder(load_map("level.tmx", layout="odd-q")).find((0, 0), (1, 1))[0], Cell)
    assert_type(grid.nearest_open((0, 0)), Cell | None)
    assert_type(floors := load_map("world.ldtk", depth="all").for_size(2), Floors)
    assert_type(Pathfinder(floors).find((0, 0, 0), (1, 1, 1), extra={(0, 1, 0): 2})[0], tuple[int, int, int])
    assert_type(FlowField(floors, (1, 1, 0)).next_cells(Crowd(floors).cells), NDArray[np.int32])
    assert grid.is_clear(path) and grid.connected((0, 0), cells[0]) and (1, 1) in path
    grid.set_cost((1, 1), np.inf)
    grid.to_world(grid.smooth(path))
    grid.to_world(path)
    seen, threat = grid.visible((0, 0), 2), {(1, 1): 5}
    assert_type(finder.find((0, 0), (1, 1), extra=threat, within=1, stop_at=seen).up_to(3)[0], Cell)
    assert_type(finder.find_nearest((0, 0), seen, extra=np.ones((4, 4)), blocked=~seen).costs, NDArray[np.float64])
    assert_type(PathQueue(grid).request_nearest((0, 0), seen).path, Path[Cell] | None)
    assert_type(FlowField(grid, seen, values=-grid.costs).directions([(0.5, 1)]), NDArray[np.float64])
    assert_type(grid.smooth([path, path], radius=0.4), list[NDArray[np.int32]])
    assert_type(grid.smooth(path, blocked=seen), NDArray[np.int32])
    assert_type(grid.line_of_sight((0, 0), (1, 1)), bool)
    assert_type(grid.line_of_sight((0, 0), [(1, 1)]), NDArray[np.bool_])
    assert_type(grid.to_cells((3.0, 4.0), fractional=True), NDArray[np.float64])
    assert_type(grid.edges[0], tuple[Cell, Cell, float])
    assert grid.nearest_open(cells[0]) is not None and grid.line_of_sight(cells[0], cells[1])
    grid.set_edge([(0, 0)], [(0, 1)], None, two_way=True)
    grid.set_kind(seen, 1)
    grid.set_region((0, 0), [[1, 2]], kinds=[[0, 3]])
    grid.add_link((0, 0), cells, 1, kind=[1, 2])
    factors = {1: 2.5, 2: 0}
    assert_type(Grid([[1]], kinds=[[1]]).for_costs(factors).for_size(2).for_costs({3: 2}), Grid)
    assert_type(HexGrid.from_walls([[0]], kinds=grid.kinds).for_costs(factors), HexGrid)
    assert_type(grid.kinds, NDArray[np.uint8])
    assert_type(grid.link_kinds, tuple[int, ...])
    assert_type(path.goal_index, int | None)
    crowd = Crowd(HexGrid([[1, 1]], layout="even-q"))
    crowd.move_to(crowd.add([(0, 0)], speed=0.5), (1, 0))
    crowd.move_to(0, (1, 0), within=1)
    crowd.follow(crowd.ids[1:], 0, within=2)
    crowd.hold({0})
    crowd.remove([0])

    Grid([[1]], diagonal="nocut")  # wrong
    Grid([[1]], wrap="z")  # wrong
    Grid.from_walls([[1]], diagonals="never")  # wrong
    HexGrid([[1]], layout="odd")  # wrong
    load_map("level.tmx", diagonal="yes")  # wrong
    Pathfinder(grid, method="fast")  # wrong
    Pathfinder(np.ones((4, 4)))  # wrong
    finder.find((0, 0), None)  # wrong
    finder.find(0, 3)  # wrong
    finder.find((0.5, 0), (1, 1))  # wrong
    finder.find((0, 0), (1, 1), blocked="walls")  # wrong
    finder.find((0, 0), (1, 1), max_cost="9")  # wrong
    finder.find_many([0.5, 1.5], (1, 1))  # wrong
    finder.reachable("home", 3)  # wrong
    PathQueue(grid).request((0, 0), 7)  # wrong
    FlowField(grid, (1, 1)).path_from("inn")  # wrong
    grid.set_cost((0, 0), "wall")  # wrong
    grid.set_edge((0, 0), (0, 1), "shut")  # wrong
    grid.set_kind((0, 0), 1.5)  # wrong
    grid.for_costs({1: "slow"})  # wrong
    finder.find((0, 0), (1, 1), within=1.5)  # wrong
    finder.find((0, 0), (1, 1), extra={"orc": 1})  # wrong
    crowd.move_to(0.5, (1, 1))  # wrong
    crowd.follow(0, 1, within=1.5)  # wrong
    word: str = path[0]  # wrong
    print(word)


def with_agents() -> None:
    agents = Agents(Grid([[1, 1]]))
    ids = agents.add([(0, 0), (0.5, 0)], radius=[0.1, 0.2], world=NavMesh([(0, 0), (4, 0), (0, 4)]))
    agents.move_to(ids[:1], (1, 0.25), formation=True)
    assert_type(agents.positions, NDArray[np.float64])
    agents.change(ids, team=[0, 1], turn_rate=2)
    agents.patrol(ids, [(0, 0), (1, 0.5)], queue=True)
    agents.push(ids, (0.5, 0), seconds=1)
    assert_type(agents.nearest_enemy(ids, 2, layers=1), NDArray[np.int64])
    Agents(HexGrid([[1]]))  # wrong
    agents.step("1/60")  # wrong


def on_meshes() -> None:
    mesh = NavMesh([(0, 0), (4.5, 0), (0, 4)], [[(1, 1), (2, 1), (1, 2)]], radius=0.1)
    path = Pathfinder(mesh.for_radius(1)).find((0.5, 1), np.ones(2), partial=True)
    assert_type(path[0], tuple[float, float])
    assert_type(path.points, NDArray[np.float64])
    assert_type(mesh.add_obstacle([(0, 0), (1, 0), (1, 1)]), int)
    assert_type(mesh.contains((1, 2.5)), bool)
    assert_type(mesh.raycast((0, 0), [(1, 1), (2, 2)]), NDArray[np.float64])
    PathQueue(load_mesh("level.tmx", radius=4, wall_layers=["Walls"])).request((0.5, 0), (1, 1))

    NavMesh(4)  # wrong
    load_mesh("level.tmx", diagonal="never")  # wrong
    Pathfinder(mesh).find(0, 3)  # wrong
    FlowField(mesh, (1, 1))  # wrong
    mesh.remove_obstacle(1.5)  # wrong


def on_graphs() -> None:
    roads = Graph([(0, 1)], 1, positions=[(0, 0), (1, 0)])
    path = Pathfinder(roads).find(0, np.int64(1), blocked=np.array([2]))
    assert_type(path[0], int)
    assert_type(list(Pathfinder(roads).find_many([0, 1], 1)[0]), list[int])
    assert_type(FlowField(roads, [1]).next_cells(0), int)
    roads.set_edge(0, [1], 2.5)
    town = Graph.from_networkx(nx.path_graph(["inn", "mill"]), positions={"inn": (0, 0), "mill": (1, 0)})
    assert_type(Pathfinder(town).find("inn", "mill", blocked=["well"])[0], Hashable)
    assert_type(FlowField(town, "inn").next_cells("mill"), Hashable)

    Pathfinder(roads).find((0, 0), (1, 1))  # wrong
    Pathfinder(town).find(["inn"], "mill")  # wrong
    Crowd(roads)  # wrong
    Graph.from_scipy([[0, 1], [1, 0]])  # wrong
    x, y = path[0]  # wrong
    print(x, y)  # type: ignore[has-type]
